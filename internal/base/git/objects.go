package git

import (
	"bufio"
	"bytes"
	"context"
	"encoding/hex"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"sync"
	"time"

	"pinbot/internal/base/plan"
	"pinbot/internal/base/proc"
)

// objectReader is one `git cat-file`, as a process for each of a thousand files would take seconds.
type objectReader struct {
	mu     sync.Mutex
	cmd    *exec.Cmd
	in     io.Writer
	out    *bufio.Reader
	stderr proc.Tail
	check  func() error
	trees  sync.Map // name → map[string]entry
}

// object is one of git's. Its kind is empty if there is no such object.
type object struct {
	id, kind string
	data     []byte
}

// entry is a name in a tree.
type entry struct{ mode, id string }

func (r *runner) newObjectReader(ctx context.Context) (*objectReader, error) {
	o := &objectReader{cmd: r.command(ctx, call{args: []string{"cat-file", "--batch"}}), check: r.check}
	o.cmd.Stderr = &o.stderr
	in, err := o.cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	out, err := o.cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := o.cmd.Start(); err != nil {
		return nil, err
	}
	o.in, o.out = in, bufio.NewReader(out)
	return o, nil
}

func (o *objectReader) close() {
	proc.Kill(o.cmd)
	_ = o.cmd.Wait() // it was killed
}

func (o *objectReader) read(name string) (object, error) {
	if o.check != nil { // a missing object starts a fetch
		if err := o.check(); err != nil {
			return object{}, &Error{Command: "cat-file", Err: err}
		}
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	defer time.AfterFunc(timeLimit, func() { proc.Kill(o.cmd) }).Stop()
	_, _ = io.WriteString(o.in, name+"\n") // a dead process shows in the read
	header, err := o.out.ReadString('\n')
	if err != nil {
		return object{}, o.failure(err)
	}
	if strings.HasSuffix(header, " missing\n") {
		return object{}, nil
	}
	var found object
	var size int
	if _, err := fmt.Sscan(header, &found.id, &found.kind, &size); err != nil {
		return object{}, o.failure(err)
	}
	if size > plan.MaxFile {
		_, _ = o.out.Discard(size + 1) // an error shows in the next read
		return object{}, plan.TooLarge("the file")
	}
	data := make([]byte, size+1) // and a line end
	if _, err := io.ReadFull(o.out, data); err != nil {
		return object{}, o.failure(err)
	}
	found.data = data[:size]
	return found, nil
}

// content returns the bytes of an object that must exist.
func (o *objectReader) content(name string) (object, error) {
	found, err := o.read(name)
	if err == nil && found.kind == "" {
		err = o.failure(fmt.Errorf("%s is missing", name))
	}
	return found, err
}

func (o *objectReader) failure(err error) error {
	return &Error{Command: "cat-file", Err: err, Output: o.stderr.Indented()}
}

// tree returns the entries of a tree, or of a commit's, by name.
func (o *objectReader) tree(id string) (map[string]entry, error) {
	if entries, ok := o.trees.Load(id); ok {
		return entries.(map[string]entry), nil
	}
	tree, err := o.content(id + "^{tree}")
	if err != nil {
		return nil, err
	}
	entries := map[string]entry{}
	idSize := len(tree.id) / 2
	for rest := tree.data; len(rest) > 0; rest = rest[idSize:] {
		var head []byte
		head, rest, _ = bytes.Cut(rest, []byte{0})
		mode, name, _ := strings.Cut(string(head), " ")
		entries[name] = entry{mode, hex.EncodeToString(rest[:idSize])}
	}
	o.trees.Store(id, entries)
	return entries, nil
}
