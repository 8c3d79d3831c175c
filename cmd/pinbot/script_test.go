package main

import (
	"flag"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"pinbot/internal/github/sandbox"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"pinbot": main})
}

// TestScripts runs the real command against the sandbox, one case a file.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Condition: func(name string) (bool, error) {
			return name == "root" && os.Geteuid() == 0, nil
		},
		Dir: "testdata/script",
		Setup: func(env *testscript.Env) error {
			w := &world{
				Forge: sandbox.Start(filepath.Join(env.WorkDir, ".forge")), releases: map[string]*sandbox.Release{},
			}
			env.Defer(w.Close)
			env.Values[worldKey{}] = w
			env.Setenv("GITHUB_API_URL", w.URL)
			env.Setenv("GITHUB_TOKEN", sandbox.Token)
			env.Setenv("HTTPS_PROXY", nowhere)
			env.Setenv("HOME", env.WorkDir)
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"publish":  command((*world).publish),
			"upload":   command((*world).upload),
			"alter":    command((*world).alter),
			"host":     command((*world).host),
			"person":   command((*world).person),
			"pulls":    command((*world).pulls),
			"pull":     command((*world).pull),
			"requests": command((*world).requests),
			"answer":   command((*world).answer),
			"replace":  command((*world).replace),
			"status":   command((*world).status),
		},
	})
}

// The repositories in the scripts.
const (
	upstreamRepo = "acme/tool"
	ourRepo      = "acme/plugin"
)

// nowhere is a proxy that refuses, so that no test can reach a real host.
const nowhere = "http://127.0.0.1:1"

type worldKey struct{}

// world is a script's sandbox. Its methods are the script's commands.
type world struct {
	*sandbox.Forge
	releases map[string]*sandbox.Release // by tag
}

func command(do func(*world, *testscript.TestScript, []string)) func(*testscript.TestScript, bool, []string) {
	return func(ts *testscript.TestScript, _ bool, args []string) {
		w := ts.Value(worldKey{}).(*world)
		do(w, ts, args)
		w.Settle()
	}
}

// publish [-age D] [-repo R] [-notes FILE] TAG ASSET...
func (w *world) publish(ts *testscript.TestScript, args []string) {
	flags := flag.NewFlagSet("publish", flag.ContinueOnError)
	age, repo, notes := flags.Duration("age", time.Hour, ""), flags.String("repo", upstreamRepo,
		""), flags.String("notes", "", "")
	ts.Check(flags.Parse(args))
	r := w.Publish(*repo, flags.Arg(0), *age, nil)
	if *notes != "" {
		r.Notes = ts.ReadFile(*notes)
	}
	w.releases[r.Tag] = r
	w.upload(ts, flags.Args())
	for _, a := range r.Assets {
		a.Created, a.Updated = r.Published, r.Published
	}
}

// upload TAG NAME[=FILE]... sets ${sha:NAME:TAG} and ${size:NAME:TAG}.
func (w *world) upload(ts *testscript.TestScript, args []string) {
	for _, arg := range args[1:] {
		name, file, given := strings.Cut(arg, "=")
		data := name + " of " + args[0]
		if given {
			data = expand(ts, ts.ReadFile(file))
		}
		a := w.releases[args[0]].Upload(name, []byte(data))
		ts.Setenv("sha:"+name+":"+args[0], strings.TrimPrefix(*a.Digest, "sha256:"))
		ts.Setenv("size:"+name+":"+args[0], strconv.Itoa(a.Size))
	}
}

var reference = regexp.MustCompile(`\$\{(sha:.*?|size:.*?|GITHUB_API_URL)\}`)

func expand(ts *testscript.TestScript, text string) string {
	return reference.ReplaceAllStringFunc(text, func(s string) string { return ts.Getenv(s[2 : len(s)-1]) })
}

// alter TAG HOW [ASSET [TEXT]]
func (w *world) alter(ts *testscript.TestScript, args []string) {
	switch r := w.releases[args[0]]; args[1] {
	case "prerelease":
		r.Prerelease = true
	case "draft":
		r.Draft = true
	case "immutable":
		r.Immutable = true
	case "latest":
		r.MarkLatest()
	case "delete":
		r.Delete()
	case "stable":
		r.Prerelease = false
	case "archived":
		w.Archived[upstreamRepo] = true
	case "private":
		w.Private = true
	case "no-digests":
		for _, a := range r.Assets {
			a.Digest = nil
		}
	case "starter":
		r.Asset(args[2]).State = "starter"
	case "serve":
		r.Asset(args[2]).Data = []byte(args[3])
	default:
		ts.Fatalf("cannot alter that")
	}
}

// host makes our repository from the folder repo, and enters a clone of it.
func (w *world) host(ts *testscript.TestScript, _ []string) {
	files, dir := map[string]string{}, ts.MkAbs("repo")
	ts.Check(fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[path] = expand(ts, ts.ReadFile(filepath.Join(dir, path)))
		}
		return err
	}))
	clone, err := w.Host(ourRepo, files)
	ts.Check(err)
	ts.Check(ts.Chdir(clone))
}

// person ARG... runs git as someone who may push.
func (w *world) person(ts *testscript.TestScript, args []string) {
	out, err := sandbox.Git(ts.MkAbs("."), args...)
	ts.Check(err)
	fmt.Fprintln(ts.Stdout(), out)
}

// pulls prints each pull request.
func (w *world) pulls(ts *testscript.TestScript, _ []string) {
	fmt.Fprintf(ts.Stdout(), "%d pulls\n", len(w.Pulls))
	for _, p := range w.Pulls {
		fmt.Fprintf(ts.Stdout(), "#%d %s: %s\nlabels %v, reviewers %v, %d comments\n%s\n%v\n",
			p.Number, p.State, p.Title, p.Labels, p.Reviewers, len(p.Comments), p.Body, p.Comments)
	}
}

// pull NUMBER close|merge|append TEXT|rewrite TEXT|retarget BRANCH acts as a person. A merge is squashed.
func (w *world) pull(ts *testscript.TestScript, args []string) {
	n, err := strconv.Atoi(args[0])
	ts.Check(err)
	switch p := w.Pulls[n-1]; args[1] {
	case "append":
		p.Body += args[2]
	case "retarget":
		p.Base.Ref = args[2]
	case "rewrite":
		p.Body = args[2]
	case "merge":
		for _, step := range []string{
			"fetch -q origin " + p.Head.Ref, "merge -q --squash FETCH_HEAD", "commit -qm Merge", "push -q origin main",
		} {
			w.person(ts, strings.Fields(step))
		}
		p.Merged = new(time.Now())
		fallthrough
	case "close":
		p.State, p.Head.SHA = "closed", w.Head(ourRepo, p.Head.Ref)
	}
}

// requests prints the requests since it was last used.
func (w *world) requests(ts *testscript.TestScript, _ []string) {
	list := w.Requests()
	fmt.Fprintf(ts.Stdout(), "%d requests\n%s\n", len(list), strings.Join(list, "\n"))
}

// answer [PATTERN STATUS BODY HEADER=VALUE...] answers the requests whose "METHOD URL" matches.
func (w *world) answer(ts *testscript.TestScript, args []string) {
	w.Intercept = nil
	if len(args) == 0 {
		return
	}
	status, err := strconv.Atoi(args[1])
	ts.Check(err)
	w.Intercept = func(out http.ResponseWriter, r *http.Request, serve http.HandlerFunc) {
		if !regexp.MustCompile(args[0]).MatchString(r.Method + " " + r.URL.String()) {
			serve(out, r)
			return
		}
		for _, header := range args[3:] {
			name, value, _ := strings.Cut(header, "=")
			out.Header().Set(name, value)
		}
		out.WriteHeader(status)
		fmt.Fprint(out, args[2])
	}
}

// replace FILE OLD NEW understands \n and \r.
func (w *world) replace(ts *testscript.TestScript, args []string) {
	escapes := strings.NewReplacer(`\n`, "\n", `\r`, "\r")
	text, old := ts.ReadFile(args[0]), escapes.Replace(args[1])
	if !strings.Contains(text, old) {
		ts.Fatalf("%s has no %q", args[0], old)
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(strings.ReplaceAll(text, old, escapes.Replace(args[2]))), 0o644))
}

// status N ARG... runs pinbot and wants that exit status, and no token or temporary file left behind.
func (w *world) status(ts *testscript.TestScript, args []string) {
	got := "exit status 0"
	if err := ts.Exec("pinbot", args[1:]...); err != nil {
		got = err.Error()
	}
	if got != "exit status "+args[0] {
		ts.Fatalf("%s, want %s", got, args[0])
	}
	if strings.Contains(ts.ReadFile("stdout")+ts.ReadFile("stderr"), sandbox.Token) {
		ts.Fatalf("the token was printed")
	}
	left, _ := filepath.Glob(filepath.Join(ts.Getenv("TMPDIR"), "*"))
	if len(left) > 0 {
		ts.Fatalf("left behind: %v", left)
	}
}
