package plan

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func write(t *testing.T, root, name, text string, mode os.FileMode) {
	t.Helper()
	os.MkdirAll(filepath.Dir(filepath.Join(root, name)), 0o755)
	if err := os.WriteFile(filepath.Join(root, name), []byte(text), mode); err != nil {
		t.Fatal(err)
	}
}

// list describes every entry under root.
func list(root string) string {
	var entries []string
	filepath.Walk(root, func(path string, info os.FileInfo, _ error) error {
		data, _ := os.ReadFile(path)
		if path != root {
			entries = append(entries, info.Name()+" "+info.Mode().String()[:4]+" "+string(data))
		}
		return nil
	})
	return strings.Join(entries, ", ")
}

func TestApplyKeepsModesAndLinks(t *testing.T) {
	p := &Plan{Root: t.TempDir()}
	write(t, p.Root, "gone", "x", 0o644)
	write(t, p.Root, "script", "old", 0o555)
	write(t, p.Root, "script.pinbot-new", "left by a killed run", 0o444)
	os.Symlink("script", filepath.Join(p.Root, "link"))
	p.WriteFile("link", []byte("new"))
	p.WriteFile("dir/empty", []byte{})
	p.WriteFile("gone", nil)
	if data, _ := p.ReadFile("script"); string(data) != "new" {
		t.Errorf("the plan reads %q", data)
	}
	if err := p.Apply(); err != nil {
		t.Fatal(err)
	}
	if got, want := list(p.Root), "dir drwx , empty -rw- , link Lrwx new, script -r-x new"; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestApplyChangesNothingIfOneFileHasMoved(t *testing.T) {
	p := &Plan{Root: t.TempDir()}
	write(t, p.Root, "a", "old", 0o644)
	p.WriteFile("a", []byte("new"))
	p.WriteFile("b/c/d", []byte("new"))
	p.WriteFile("z", []byte("new"))
	write(t, p.Root, "z", "a person's", 0o644)
	before := list(p.Root)
	if err := p.Apply(); err == nil || list(p.Root) != before {
		t.Errorf("%v: %s", err, list(p.Root))
	}
}

func TestResolveStaysInside(t *testing.T) {
	root := t.TempDir()
	write(t, root, ".git/config", "", 0o644)
	os.Symlink(t.TempDir(), filepath.Join(root, "out"))
	os.Symlink(".git", filepath.Join(root, "meta"))
	os.Symlink("../nowhere", filepath.Join(root, "dangling"))
	for _, name := range []string{"../x", "out/new/x", "meta/config", ".GIT/hooks/x", "dangling", "dangling/x"} {
		if path, err := Resolve(root, name); err == nil {
			t.Errorf("Resolve(%q) = %q", name, path)
		}
	}
}
