// Package probe gathers evidence about a new release by running it.
package probe

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"pinbot/internal/base/archive"
	"pinbot/internal/base/hint"
	"pinbot/internal/base/proc"
	"pinbot/internal/config"
	"pinbot/internal/evidence"
	"pinbot/internal/plugin"
	"pinbot/internal/upstream/version"
)

const maxOutput = 1 << 20

// Asset is a downloaded asset with a program that this machine can run.
type Asset struct {
	Name, SHA256 string
	Path         string `json:"-"` // on this machine
	Program      string // its path in the archive; empty if the asset is not one, or has no program
	// MustBeExecutable means that the pinned program had its executable bit. Users rely on that, so the probe does too.
	MustBeExecutable bool
}

// ErrNotPinned means that an asset was replaced on its way to the probe, which says nothing of the release.
var ErrNotPinned = errors.New("the file is not the one that is pinned")

// verify reads the asset again, as it may have passed through a workspace, or lain beside another target's program.
func (a Asset) verify() error {
	file, err := os.Open(a.Path)
	if err != nil {
		return fmt.Errorf("%w: %w", ErrNotPinned, err)
	}
	defer file.Close()
	hash := sha256.New()
	if _, err := io.Copy(hash, file); err != nil {
		return err
	}
	if hex.EncodeToString(hash.Sum(nil)) != a.SHA256 {
		return ErrNotPinned
	}
	return nil
}

// Trial runs upstream's programs. No token may be within their reach.
type Trial struct {
	Target        config.Target
	From, Version string
	Asset         Asset      // may be zero
	OldPlugin     string     // a copy of the plugin's folder before the change; may be empty
	Runtime       string     // what the launcher runs as pinbot-lsp
	Dir           string     // an empty folder to work in
	Shell         proc.Shell // in a work tree with the change
}

// allowed names the only variables that upstream's program gets. CI puts credentials in many others.
var allowed = []string{
	"PATH", "HOME", "USER", "TMPDIR", "LANG", "LC_ALL", "TZ", "JAVA_HOME", "LD_LIBRARY_PATH",
	"HTTPS_PROXY", "HTTP_PROXY", "NO_PROXY", "SSL_CERT_FILE", "SSL_CERT_DIR", "CURL_CA_BUNDLE",
}

// Run fails if the new release crashes, hangs, is another version, or misses what is broken.
func (t Trial) Run(ctx context.Context) (evidence.Findings, error) {
	t.Shell.Env = proc.Only(t.Shell.Env, allowed...)
	var findings evidence.Findings
	if t.Target.Probe.Run != "" {
		if err := t.command(ctx, &findings); err != nil {
			return nil, err
		}
	}
	if t.Target.Probe.Plugin.Value != "" {
		if err := t.servers(ctx, &findings); err != nil {
			return nil, err
		}
	}
	return findings, nil
}

func (t Trial) command(ctx context.Context, findings *evidence.Findings) error {
	shell, script := t.Shell, t.Target.Probe.Run
	program, err := t.unpack()
	if err != nil {
		return fmt.Errorf("unpacking %s: %w", t.Asset.Name, err)
	}
	if program != "" {
		path := filepath.Dir(program) + string(os.PathListSeparator) + plugin.Env(shell.Env).Get("PATH")
		shell.Env = append(shell.Env, "PINBOT_PROGRAM="+program, "PATH="+path)
	} else if strings.Contains(script, "PINBOT_PROGRAM") {
		return hint.Add(fmt.Errorf("none of the assets holds a program for %s", platform),
			"run this job on a platform that is pinned")
	}
	var output head
	shell.Output, shell.Limit = &output, min(shell.Limit, startLimit)
	if err := shell.Run(ctx, script); err != nil {
		return err
	}
	// A program that prints its own path has not said its version.
	printed := strings.TrimSpace(string(output.data))
	if program != "" {
		printed = strings.ReplaceAll(printed, program, "$PINBOT_PROGRAM")
	}
	if v, _ := version.Parse(t.Version); !v.In(printed) {
		return fmt.Errorf("`%s` did not print the version %s, but:\n  %.500s", script, t.Version, printed)
	}
	findings.Add(evidence.Passed, "The probe's command succeeded on %s and printed %s.", platform, t.Version)
	findings.AddDetail("The probe's command", append([]string{"$ " + script}, strings.Split(printed, "\n")...))
	return nil
}

// unpack returns the path of the asset's program, or "".
func (t Trial) unpack() (string, error) {
	if t.Asset.Path == "" {
		return "", nil
	}
	dir := filepath.Join(t.Dir, "asset")
	if err := t.Asset.verify(); err != nil {
		return "", err
	}
	if err := archive.Unpack(t.Asset.Path, t.Asset.Name, dir); err != nil {
		return "", err
	}
	if t.Asset.Program != "" {
		program := filepath.Join(dir, t.Asset.Program)
		if t.Asset.MustBeExecutable {
			return program, nil
		}
		return program, os.Chmod(program, 0o755) // zip files often keep no modes
	}
	var first string
	err := filepath.Walk(dir, func(path string, info os.FileInfo, err error) error {
		if err == nil && first == "" && info.Mode().IsRegular() && info.Mode()&0o100 != 0 {
			first = path
		}
		return err
	})
	return first, err
}

// head keeps the start of an output.
type head struct{ data []byte }

func (h *head) Write(p []byte) (int, error) {
	h.data = append(h.data, p[:min(len(p), maxOutput-len(h.data))]...)
	return len(p), nil
}
