package main

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v4"

	"pinbot/internal/base/plan"
	"pinbot/internal/base/testenv"
	"pinbot/internal/config"
	"pinbot/internal/github/sandbox"
	"pinbot/internal/hovergen"
	"pinbot/internal/pins"
)

// circleConfig is the part of .circleci/config.yml that says what the maintenance jobs get.
type circleConfig struct {
	Jobs      map[string]struct{ Steps []yaml.Node }
	Commands  map[string]struct{ Steps []yaml.Node }
	Workflows struct {
		Maintenance struct {
			Jobs []map[string]struct{ Context []string }
		}
	}
}

type circleStep struct {
	Run     struct{ Command string }
	Attach  struct{ At string } `yaml:"attach_workspace"`
	Persist struct {
		Root  string
		Paths []string
	} `yaml:"persist_to_workspace"`
}

// runPipeline runs the maintenance workflow as CircleCI would: each job on a new machine, with a
// fresh checkout, its contexts' variables, and the files that earlier jobs persisted.
func runPipeline(c checkout, beforeLast func()) (output string, err error) {
	return runJobs(c, readProject(".circleci/config.yml"), beforeLast)
}

func runJobs(c checkout, configuration []byte, beforeLast func()) (output string, err error) {
	var circle circleConfig
	if err := yaml.Unmarshal(configuration, &circle); err != nil {
		c.t.Fatal(err)
	}
	workspace := map[string][]byte{}
	jobs := circle.Workflows.Maintenance.Jobs
	for i, entry := range jobs {
		if i == len(jobs)-1 && beforeLast != nil {
			beforeLast()
		}
		for name, use := range entry {
			job, disk := c, c.t.TempDir()
			job.dir, job.tmp = filepath.Join(disk, "project"), c.t.TempDir()
			if !slices.Contains(use.Context, "gh-bot") {
				job.token = ""
			}
			// The sandbox's repository is not pinbot's source, so the built command stands in for `go run`.
			local := strings.NewReplacer("/tmp/", disk+"/", "go run ./cmd/pinbot", "pinbot").Replace
			steps := circle.Jobs[name].Steps
			if command, ok := circle.Commands[steps[0].Value]; ok {
				steps = slices.Concat(command.Steps, steps[1:])
			}
			for _, node := range steps {
				var step circleStep
				node.Decode(&step)
				switch {
				case node.Value == "checkout":
					c.git("clone", "--quiet", "--filter=blob:none", c.git("remote", "get-url", "origin"), job.dir)
					job.git("remote", "set-url", "origin", "git@127.0.0.1:"+ourRepo+".git")
				case step.Attach.At != "":
					for path, data := range workspace {
						sandbox.WriteFile(filepath.Join(local(step.Attach.At), path), string(data))
					}
				case step.Persist.Root != "":
					persist(c.t, workspace, os.DirFS(local(step.Persist.Root)), step.Persist.Paths)
				case step.Run.Command != "":
					out, err := job.shell(local(step.Run.Command)).CombinedOutput()
					output = string(out)
					if err != nil {
						if name != "upstream-update" {
							c.t.Errorf("%s failed, which would stop every target: %s", name, out)
						}
						return output, err
					}
					job.wantClean()
				default:
					c.t.Fatalf("%s has a step that this test does not know, on line %d", name, node.Line)
				}
			}
		}
	}
	return output, nil
}

func persist(t testing.TB, workspace map[string][]byte, root fs.FS, globs []string) {
	for _, glob := range globs {
		paths := must(fs.Glob(root, glob))
		if len(paths) == 0 {
			t.Errorf("%s matches nothing, which fails the job", glob)
		}
		for _, path := range paths {
			workspace[path] = must(fs.ReadFile(root, path))
		}
	}
}

func TestOwnFilesFitTheRealSchema(t *testing.T) {
	schema := must(hovergen.Compile(testenv.Data(t, "circleci-schema/0.37.0.json")))
	for glob, valid := range map[string]bool{
		".circleci/config.yml":           true,
		"plugins/*/samples/valid/*.yml":  true,
		"plugins/*/samples/broken/*.yml": false,
	} {
		paths := must(fs.Glob(os.DirFS(testenv.Root()), glob))
		if len(paths) == 0 {
			t.Errorf("%s matches nothing", glob)
		}
		for _, path := range paths {
			if err := schema.Validate(readProject(path)); (err == nil) != valid {
				t.Errorf("%s: %v", path, err)
			}
		}
	}
}

func TestOwnConfigurations(t *testing.T) {
	must(config.Parse(readProject("examples/circleci-yaml-lsp-for-claude/pinbot.yml")))
	files := &plan.Plan{Root: testenv.Root()}
	for _, target := range must(config.Parse(readProject(config.File))).Targets {
		must(pins.Manifests(target.Bump).Version(files))
		if s, err := pins.Read(target, files); err != nil || len(s.Claims) < 4 {
			t.Errorf("%s: %+v, %v", target.Name, s, err)
		}
	}
}

// From a clone of pinbot and a Dockerfile to a pull request, by the steps of the schedule that init writes.
func TestAScheduleThatBuildsPinbot(t *testing.T) {
	t.Parallel()
	forge, c := newReleasedSandbox(t, map[string]string{"Dockerfile": "FROM scratch\n"})
	// A stand-in for pinbot's source, which runs this test's own build. The real one would take minutes to compile.
	must(forge.Host("acme/pinbot", map[string]string{"go.mod": "module pinbot\n", "cmd/pinbot/main.go": `package main
import ("os"; "os/exec"; "syscall")
func main() {
	path, _ := exec.LookPath("pinbot")
	syscall.Exec(path, append([]string{"pinbot"}, os.Args[1:]...), os.Environ())
}
`}))
	sandbox.WriteFile(filepath.Join(c.dir, "Dockerfile"),
		fmt.Sprintf("ADD --checksum=sha256:%s %s/acme/tool/releases/download/v1.0.0/linux /\n",
			sum(assets("1.0.0")["linux"]), forge.URL))
	must(c.command("init", "--yes", "--from", forge.URL+"/acme/pinbot.git").Output())
	c.git("add", ".")
	c.git("commit", "--quiet", "--message=Adopt")
	c.git("push", "--quiet", "origin", "main")

	c.env = []string{
		"GOCACHE=" + strings.TrimSpace(string(must(exec.Command("go", "env", "GOCACHE").Output()))),
		"HOME=" + t.TempDir(),
	}
	if out, err := runJobs(c, must(os.ReadFile(filepath.Join(c.dir, ".circleci/config.yml"))), nil); err != nil {
		t.Fatal(out)
	}
	wantText(t, c.proposed("Dockerfile"), "v1.1.0", sum(assets("1.1.0")["linux"]))
}
