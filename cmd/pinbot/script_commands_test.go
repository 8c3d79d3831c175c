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
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"pinbot/internal/github/sandbox"
)

type worldKey struct{}

// world is a script's sandbox. Its methods are the script's commands.
type world struct {
	*sandbox.Forge
	releases map[string]*sandbox.Release // by tag
}

// scriptCommands are what a script can use beside testscript's own, such as stdout and cmp.
var scriptCommands = map[string]scriptCommand{
	"publish":  command((*world).publish, 1, "[-age DURATION] [-repo REPO] [-notes FILE] TAG [ASSET...]"),
	"upload":   command((*world).upload, 2, "TAG NAME[=FILE]..."),
	"alter":    command((*world).alter, 2, "TAG HOW [ASSET [TEXT]]"),
	"host":     command((*world).host, 0, ""),
	"person":   command((*world).person, 1, "ARG..."),
	"pulls":    command((*world).pulls, 0, ""),
	"pull":     command((*world).pull, 2, "NUMBER close|merge|append TEXT|rewrite TEXT|retarget BRANCH"),
	"requests": command((*world).requests, 0, ""),
	"answer":   command((*world).answer, 0, "[PATTERN STATUS BODY HEADER=VALUE...]"),
	"replace":  command((*world).replace, 3, "FILE OLD NEW"),
	"status":   command((*world).status, 1, "STATUS [ARG...]"),
}

type scriptCommand = func(ts *testscript.TestScript, negated bool, args []string)

func command(do func(*world, *testscript.TestScript, []string), minArgs int, usage string) scriptCommand {
	return func(ts *testscript.TestScript, negated bool, args []string) {
		if negated {
			ts.Fatalf("this command takes no !")
		}
		if len(args) < minArgs {
			ts.Fatalf("want the arguments %s", usage)
		}
		w := ts.Value(worldKey{}).(*world)
		do(w, ts, args)
		w.Settle()
	}
}

// publish makes a release upstream.
func (w *world) publish(ts *testscript.TestScript, args []string) {
	flags := flag.NewFlagSet("publish", flag.ContinueOnError)
	age := flags.Duration("age", time.Hour, "")
	repo := flags.String("repo", upstreamRepo, "")
	notes := flags.String("notes", "", "")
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

// upload adds assets to a release. For each, it sets ${sha:NAME:TAG} and ${size:NAME:TAG}.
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

// alter changes a release, or the repository that has it.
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
		ts.Fatalf("unknown change %q", args[1])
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

// person runs git as someone who may push.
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

// pull changes a pull request as a person would. A merge is squashed.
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
	default:
		ts.Fatalf("unknown action %q", args[1])
	}
}

// requests prints the requests since it was last used.
func (w *world) requests(ts *testscript.TestScript, _ []string) {
	list := w.Requests()
	fmt.Fprintf(ts.Stdout(), "%d requests\n%s\n", len(list), strings.Join(list, "\n"))
}

// answer replies to the requests whose "METHOD URL" matches. Without arguments, it stops doing so.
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

// replace edits a file. It understands \n and \r.
func (w *world) replace(ts *testscript.TestScript, args []string) {
	escapes := strings.NewReplacer(`\n`, "\n", `\r`, "\r")
	text, old := ts.ReadFile(args[0]), escapes.Replace(args[1])
	if !strings.Contains(text, old) {
		ts.Fatalf("%s has no %q", args[0], old)
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(strings.ReplaceAll(text, old, escapes.Replace(args[2]))), 0o644))
}

// status runs pinbot and wants that exit status, and no token or temporary file left behind.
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
