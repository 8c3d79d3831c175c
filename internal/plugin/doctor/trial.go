package doctor

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"pinbot/internal/base/plain"
	"pinbot/internal/plugin"
	"pinbot/internal/plugin/launch"
	"pinbot/internal/plugin/lsp"
	"pinbot/internal/plugin/provenance"
)

const (
	trialPrefix  = "doctor-"
	downloadWait = 3 * time.Minute // the manifest gives Claude Code as long
)

// try starts the server as Claude Code would, by the manifest's own command, and judges what it recorded.
func (r *Report) try(ctx context.Context, p *plugin.Plugin, o Options, dataDir string) error {
	if len(p.Servers) == 0 {
		r.absent("the manifest declares no server", "add lspServers to plugin.json, or reinstall the plugin")
		return nil
	}
	id := trialPrefix + rand.Text()[:12]
	command := r.command(p, o, dataDir, id)
	if o.File != "" {
		if err := r.readFile(p, command.Env, o.File); err != nil {
			return err
		}
	}
	if !r.ours {
		r.note("pinbot did not make this plugin, so nothing shows which build of its server runs")
		if err := r.run(ctx, command, o.Wait); err != nil {
			r.absent(err.Error(), "install "+command.Args[0]+" and put it on the PATH that Claude Code has")
		}
		return ctx.Err()
	}
	// The download has a limit of its own. If it fails, the start fails too and records why.
	launcher := &launch.Launcher{
		Plugin:  p,
		Env:     command.Env,
		DataDir: dataDir,
		Log:     func(string) {},
		Warn:    func(warning string) { r.note("%s", warning) },
	}
	defer launcher.Close()
	downloading, cancel := context.WithTimeout(ctx, downloadWait)
	defer cancel()
	program, _ := launcher.Program(downloading)
	failure := r.run(ctx, command, o.Wait)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	sessions, _ := provenance.Read(dataDir) // checkLatest reports a record that cannot be read
	var trial provenance.Session
	if n := slices.IndexFunc(sessions, func(s provenance.Session) bool { return s.ID == id }); n >= 0 {
		trial, r.Trial = sessions[n], &sessions[n]
	} else if err := writable(r.Record); err != nil {
		r.note("nothing can be recorded, so this goes by what the launcher would run: %v", err)
		trial = provenance.Session{Declared: provenance.Declare(p), Program: program}
		r.Trial = &trial
	}

	r.judgeTrial(p, command, trial, failure)
	return nil
}

// judgeTrial turns what a start recorded, and how it failed if it did, into problems and notes.
func (r *Report) judgeTrial(p *plugin.Plugin, command lsp.Command, trial provenance.Session, failure error) {
	debug := fmt.Sprintf("set %s to a file to log the traffic, and tell the plugin's maintainer", p.Variable("DEBUG"))
	if substitute(trial) {
		debug = "unset " + trial.Program.Override
		r.problem(Substituted, "the launcher ran "+describe(trial), debug)
	}
	switch crashes := trial.Crashes(); {
	case len(crashes) > 0 && len(trial.Results) == 0:
		r.absent(crashes[0], debug)
	case trial.Failure != "":
		r.absent(trial.Failure, debug)
	case failure != nil && r.Trial == nil:
		r.absent(plain.Redact(failure.Error(), p.Secrets(command.Env)...),
			"fix what the launcher says, in the shell that starts Claude Code")
	case failure != nil:
		r.absent(plain.Redact(failure.Error(), p.Secrets(command.Env)...), debug)
	case r.Trial == nil:
		r.problem(Substituted,
			command.Args[0]+" started a server and left no record, so nothing shows that it is the pinned one",
			"restore the manifest's command and libexec/launch")
	case trial.Program.Pinned && trial.Declared.SHA256 != provenance.Declare(p).SHA256:
		r.problem(Substituted, command.Args[0]+" ran the server that "+trial.Declared.Dir+" pins",
			"restore the manifest's command")
	}
	for _, w := range trial.Warnings {
		if w.Kind != provenance.Arbitration && w.Kind != provenance.Restart && !slices.Contains(r.Notes, w.Message) {
			r.note("%s", w.Message)
		}
	}
	if trial.Server == nil || trial.Server.Version == "" || !trial.Program.Pinned {
		return
	}
	if !strings.Contains(trial.Server.Version, p.Pins.Version) {
		r.note("the pinned server does not report the pinned version, %s", p.Pins.Version)
	}
}

func writable(path string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	return file.Close()
}

// command is the manifest's server, with the variables that Claude Code exports and fills in.
func (r *Report) command(p *plugin.Plugin, o Options, dataDir, id string) lsp.Command {
	declared := p.Servers[slices.Min(slices.Collect(maps.Keys(p.Servers)))]
	env := slices.Concat(o.Env, plugin.Env{
		"CLAUDE_PLUGIN_ROOT=" + p.Dir,
		"CLAUDE_PLUGIN_DATA=" + dataDir,
		"CLAUDE_PROJECT_DIR=" + o.Project,
		provenance.SessionVariable + "=" + id,
	})
	reference := regexp.MustCompile(`\$\{\w+(:-[^}]*)?\}`)
	expand := func(text string) string {
		return reference.ReplaceAllStringFunc(text, func(match string) string {
			name, fallback, _ := strings.Cut(match[2:len(match)-1], ":-")
			return cmp.Or(env.Get(name), fallback)
		})
	}
	command := lsp.Command{
		Dir:     cmp.Or(expand(declared.WorkspaceFolder), o.Project),
		Env:     slices.Clone(env),
		Options: declared.InitializationOptions,
	}
	for name, value := range declared.Env {
		command.Env = append(command.Env, name+"="+expand(value))
	}
	for _, arg := range slices.Concat([]string{declared.Command}, declared.Args) {
		command.Args = append(command.Args, expand(arg))
	}
	return command
}

func (r *Report) readFile(p *plugin.Plugin, env plugin.Env, name string) error {
	path, err := filepath.Abs(name)
	if err != nil {
		return err
	}
	data, err := plugin.ReadFile(path)
	if err != nil {
		return err
	}
	scope, _ := p.Scope(env) // the trial records a bad pattern
	r.File = &File{
		Path:    path,
		SHA256:  fmt.Sprintf("%x", sha256.Sum256(data)),
		InScope: p.Language(path) != "" && scope.HasFile(path),
		text:    string(data),
	}
	return nil
}

// run starts the server, has it analyse the file if that is in scope, and ends it.
func (r *Report) run(ctx context.Context, command lsp.Command, wait time.Duration) error {
	starting, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	client, err := lsp.Start(starting, command)
	if err != nil {
		return fmt.Errorf("%s: %w", command.Args[0], err)
	}
	defer client.Close()
	if r.File == nil || !r.File.InScope {
		return nil
	}
	analysing, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	report, err := client.Diagnostics(analysing, r.File.Path, r.File.text)
	if err != nil {
		return fmt.Errorf("no diagnostics for %s: %w", r.File.Path, err)
	}
	r.File.Diagnostics = append([]lsp.Diagnostic{}, report.Diagnostics...)
	return nil
}

// running reports whether a process exists. A session that was killed has recorded no end.
func running(pid int) bool {
	process, err := os.FindProcess(pid)
	if err != nil || pid <= 0 {
		return false
	}
	defer func() { _ = process.Release() }()
	return runtime.GOOS == "windows" || process.Signal(syscall.Signal(0)) == nil
}
