package git

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"io/fs"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"time"

	"pinbot/internal/base/plan"
	"pinbot/internal/base/proc"
)

// Commit is a commit's content.
type Commit struct {
	ID, Tree string
	Parents  []string
	Message  string
	Time     time.Time
}

// objectReader is one `git cat-file`, as a process for each of a thousand files would take seconds.
type objectReader struct {
	mu     sync.Mutex
	cmd    *exec.Cmd
	in     io.Writer
	out    *bufio.Reader
	stderr proc.Tail
}

// StartReading readies [Repo.ReadCommit] and [Repo.At] until stop is called.
func (r *Repo) StartReading(ctx context.Context) (stop func(), err error) {
	o := &objectReader{cmd: proc.Command(ctx, "git", "cat-file", "--batch", "--follow-symlinks")}
	o.cmd.Dir, o.cmd.Env, o.cmd.Stderr = r.Dir, r.environ(), &o.stderr
	if o.in, err = o.cmd.StdinPipe(); err != nil {
		return nil, err
	}
	out, err := o.cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	o.out, r.objects = bufio.NewReader(out), o
	return func() { proc.Kill(o.cmd); _ = o.cmd.Wait() }, o.cmd.Start()
}

// read returns an object's kind, which may also be "missing" or a fault of a link.
func (o *objectReader) read(name string) (id, kind string, data []byte, err error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	defer time.AfterFunc(timeLimit, func() { proc.Kill(o.cmd) }).Stop()
	_, _ = io.WriteString(o.in, name+"\n") // a dead process shows in the read
	header, err := o.out.ReadString('\n')
	if err != nil {
		return "", "", nil, fmt.Errorf("git cat-file: %w%s", err, o.stderr.Indented())
	}
	if strings.HasSuffix(header, " missing\n") {
		return "", "missing", nil, nil
	}
	fields := strings.Fields(header) // ID KIND SIZE, or FAULT SIZE
	size, err := strconv.Atoi(fields[len(fields)-1])
	if err != nil {
		return "", "", nil, fmt.Errorf("git cat-file: %s", header)
	}
	if size > plan.MaxFile {
		_, _ = o.out.Discard(size + 1)
		return "", "", nil, fmt.Errorf("%s is over the limit of 64 MiB", name)
	}
	data = make([]byte, size+1)
	_, err = io.ReadFull(o.out, data)
	return fields[0], fields[len(fields)-2], data[:size], err
}

// ReadCommit returns the commit that a ref names. Its ID is empty if there is none.
func (r *Repo) ReadCommit(ref string) (Commit, error) {
	id, kind, data, err := r.objects.read(ref)
	if err != nil || kind != "commit" {
		return Commit{}, err
	}
	header, message, _ := strings.Cut(string(data), "\n\n")
	c := Commit{ID: id, Message: message}
	for line := range strings.Lines(header) {
		switch key, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " "); key {
		case "tree":
			c.Tree = value
		case "parent":
			c.Parents = append(c.Parents, value)
		case "committer":
			_, when, _ := strings.Cut(value, "> ")
			seconds, _, _ := strings.Cut(when, " ")
			unix, _ := strconv.ParseInt(seconds, 10, 64)
			c.Time = time.Unix(unix, 0)
		}
	}
	return c, nil
}

// Files reads the files of one commit without a checkout.
type Files struct {
	objects *objectReader
	commit  string
}

// At returns a commit's files.
func (r *Repo) At(commit string) Files { return Files{r.objects, commit} }

// ReadFile follows links that stay inside the commit.
func (f Files) ReadFile(name string) ([]byte, error) {
	_, kind, data, err := f.objects.read(f.commit + ":" + name)
	switch {
	case err != nil || kind == "blob":
		return data, err
	case kind == "missing":
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
	case kind == "symlink":
		return nil, plan.Outside(name)
	default:
		return nil, fmt.Errorf("%s %w", name, plan.ErrNotFile)
	}
}
