# Where the versions of a download come from, by its URL. The first row that fits counts.
#
#   url    a regular expression for the URL, from its host on. A group named tag holds the release's tag.
#   from   upstreams as in pinbot.yml, tried in turn. ${name} is filled in from the group of that name.

# Files of a git repository.
- url: '(?:www\.)?github\.com/(?P<repo>[^/]+/[^/]+)/archive/(?:refs/tags/)?(?P<tag>(?:[^/.*]+/)*[^/]+?)(?:/[^/]+)?\.(?:tar\.gz|zip)$'
  from: &github
    - {repo: 'https://github.com/${repo}'}
    - {tags: 'https://github.com/${repo}.git'}
- url: '(?:codeload\.|api\.)?github\.com/(?:repos/)?(?P<repo>[^/]+/[^/]+)/(?:tar\.gz|zip|tarball|zipball)/(?:refs/tags/)?(?P<tag>.+)'
  from: *github
- url: 'raw\.githubusercontent\.com/(?P<repo>[^/]+/[^/]+)/(?:refs/tags/)?(?P<tag>[^/]+)/'
  from: *github
- url: 'github\.com/(?P<repo>[^/]+/[^/]+)/raw/(?:refs/tags/)?(?P<tag>[^/]+)/'
  from: *github
- url: '(?P<repo>[^/]+/.+)/-/(?:archive|releases|raw)/(?P<tag>[^/]+)/' # GitLab
  from: [{tags: 'https://${repo}.git'}]
- url: '(?P<repo>(?:codeberg\.org|gitea\.com)/[^/]+/[^/]+)/archive/(?P<tag>.+)\.(?:tar\.gz|zip)$'
  from: [{repo: 'https://${repo}'}, {tags: 'https://${repo}.git'}]

# Kubernetes and its tools.
- url: '(?:cdn\.)?dl\.k8s\.io/|storage\.googleapis\.com/kubernetes-release/'
  from: [{repo: 'https://github.com/kubernetes/kubernetes'}]
- url: 'get\.helm\.sh/'
  from: [{repo: 'https://github.com/helm/helm'}]
- url: 'kind\.sigs\.k8s\.io/dl/'
  from: [{repo: 'https://github.com/kubernetes-sigs/kind'}]
- url: 'storage\.googleapis\.com/minikube/releases/'
  from: [{repo: 'https://github.com/kubernetes/minikube'}]
- url: 'storage\.googleapis\.com/(?P<name>skaffold|container-structure-test)/'
  from: [{repo: 'https://github.com/GoogleContainerTools/${name}'}]

# Vendors.
- url: 'releases\.hashicorp\.com/(?P<name>[\w-]+)/'
  from:
    - {page: 'https://releases.hashicorp.com/${name}/', pattern: '/${name}/{version}/'}
    - {repo: 'https://github.com/hashicorp/${name}'}
- url: 'download\.docker\.com/(?:linux|mac|win)/static/stable/[^/]+/docker-'
  from:
    - {page: 'https://download.docker.com/linux/static/stable/x86_64/', pattern: '"docker-{version}.'}
    - {repo: 'https://github.com/moby/moby'}
- url: 'awscli\.amazonaws\.com/'
  from: [{tags: 'https://github.com/aws/aws-cli.git'}]
- url: 'cdn\.teleport\.dev/'
  from: [{repo: 'https://github.com/gravitational/teleport'}]
- url: 'dl\.min\.io/client/mc/'
  from: [{repo: 'https://github.com/minio/mc', tag: 'RELEASE.{version}'}]

# Languages and build tools.
- url: '(?:go\.dev/dl|golang\.org/dl|dl\.google\.com/go|storage\.googleapis\.com/golang)/go'
  from:
    - {page: 'https://go.dev/dl/?mode=json&include=all', pattern: '"go{version}"'}
    - {tags: 'https://github.com/golang/go.git', tag: 'go{version}'}
- url: '(?:unofficial-builds\.)?nodejs\.org/(?:dist|download/release)/'
  from:
    - {page: 'https://nodejs.org/dist/index.json', pattern: '"v{version}"'}
    - {repo: 'https://github.com/nodejs/node'}
- url: '(?:www\.)?python\.org/ftp/python/' # its folders appear long before their release does
  from: [{tags: 'https://github.com/python/cpython.git'}]
- url: 'static\.rust-lang\.org/rustup/archive/'
  from: [{tags: 'https://github.com/rust-lang/rustup.git'}]
- url: 'static\.rust-lang\.org/dist/'
  from: [{repo: 'https://github.com/rust-lang/rust'}]
- url: 'services\.gradle\.org/distributions/'
  from: [{page: 'https://services.gradle.org/versions/all', pattern: 'gradle-{version}-bin.zip'}]
- url: '(?P<folder>(?:repo1?\.maven\.org|repo\.maven\.apache\.org)/maven2/(?:[A-Za-z][^/*]*/)+)'
  from: [{page: 'https://${folder}maven-metadata.xml', pattern: '<version>{version}</version>'}]
- url: '(?:archive\.apache\.org/dist|dlcdn\.apache\.org|downloads\.apache\.org)/maven/maven-'
  from: [{tags: 'https://github.com/apache/maven.git', tag: 'maven-{version}'}]
- url: 'ftp\.gnu\.org/(?:pub/)?gnu/(?P<folder>[\w-]+)/(?P<name>[A-Za-z][\w-]*?)-[\d*][^/]*$'
  from: [{page: 'https://ftp.gnu.org/gnu/${folder}/', pattern: '"${name}-{version}.tar.'}]
