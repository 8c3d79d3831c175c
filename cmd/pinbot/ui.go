package main

import (
	"fmt"
	"io"
	"os"
	"sync"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
	"golang.org/x/term"

	"pinbot/internal/base/plain"
	"pinbot/internal/plugin"
)

// ui is the one way out for text: all of it is made plain, and loses the secrets.
type ui struct {
	stdout, stderr io.Writer
	secrets        []string
	table, colour  bool // stdout is a person's terminal
	animate        bool // and so is stderr

	mu        sync.Mutex
	bars      *mpb.Progress // while there are downloads
	downloads int
}

func newUI(stdout, stderr *os.File, env plugin.Env, secrets []string) *ui {
	// CircleCI gives each step a terminal, but its logs are better off with plain lines.
	person := func(f *os.File) bool {
		return term.IsTerminal(int(f.Fd())) && env.Get("CI") == "" && env.Get("TERM") != "dumb"
	}
	return &ui{
		stdout:  stdout,
		stderr:  stderr,
		secrets: secrets,
		table:   person(stdout),
		colour:  person(stdout) && env.Get("NO_COLOR") == "",
		animate: person(stderr),
	}
}

func (u *ui) clean(text string) string { return plain.Text(plain.Redact(text, u.secrets...)) }

// say prints a result.
func (u *ui) say(text string) { fmt.Fprintln(u.stdout, u.clean(text)) }

func (u *ui) heading(text string) { fmt.Fprintf(u.stdout, "\n%s\n", u.paint(bold, "== "+text)) }

// log prints progress, a note or an error.
func (u *ui) log(text string) {
	u.mu.Lock()
	defer u.mu.Unlock()
	w := u.stderr
	if u.bars != nil {
		w = u.bars
	}
	fmt.Fprintln(w, u.clean(text))
}

// The terminal's colours.
const (
	bold   = "1"
	red    = "31"
	green  = "32"
	yellow = "33"
	cyan   = "36"
)

func (u *ui) paint(colour, text string) string {
	if !u.colour || colour == "" {
		return text
	}
	return "\x1b[" + colour + "m" + text + "\x1b[0m"
}

// progress shows a bar until it is told -1.
func (u *ui) progress(name string, size int64) func(done int64) {
	if !u.animate {
		return func(int64) {}
	}
	u.mu.Lock()
	defer u.mu.Unlock()
	u.downloads++
	if u.bars == nil {
		u.bars = mpb.New(mpb.WithOutput(u.stderr), mpb.WithWidth(30))
	}
	bar := u.bars.AddBar(max(size, 0), mpb.BarRemoveOnComplete(),
		mpb.PrependDecorators(decor.Name("  "+plain.Line(name), decor.WCSyncSpaceR)),
		mpb.AppendDecorators(decor.CountersKiloByte("% .1f / % .1f")))
	return func(done int64) {
		if done >= 0 {
			bar.SetCurrent(done)
			return
		}
		bar.Abort(true)
		u.mu.Lock()
		defer u.mu.Unlock()
		u.downloads--
		if u.downloads == 0 {
			u.bars.Wait()
			u.bars = nil
		}
	}
}
