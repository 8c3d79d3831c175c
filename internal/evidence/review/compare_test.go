package review

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"fmt"
	"strings"
	"testing"
	"time"

	"pinbot/internal/config"
	"pinbot/internal/github"
	"pinbot/internal/github/sandbox"
	"pinbot/internal/upstream"
)

// elf returns the header of a program for a machine: 62 is amd64, and 183 is arm64.
func elf(machine uint16, build string) []byte {
	header := make([]byte, 64)
	copy(header, "\x7fELF\x02\x01\x01")
	for offset, value := range map[int]uint16{16: 2, 18: machine, 20: 1, 52: 64, 54: 56, 58: 64} {
		binary.LittleEndian.PutUint16(header[offset:], value)
	}
	return append(header, build...)
}

// tgz packs files that are written as PATH=KIND:BUILD. A kind is program, unmoded, script or text.
func tgz(files string) []byte {
	var data bytes.Buffer
	zipper := gzip.NewWriter(&data)
	w := tar.NewWriter(zipper)
	for file := range strings.FieldsSeq(files) {
		name, rest, _ := strings.Cut(file, "=")
		kind, build, _ := strings.Cut(rest, ":")
		content := map[string][]byte{
			"program": elf(62, build), "unmoded": elf(62, build), "script": []byte("#!/bin/sh\n" + build),
		}[kind]
		mode := int64(0o755)
		if kind == "unmoded" {
			mode = 0o644
		}
		w.WriteHeader(&tar.Header{Name: name, Mode: mode, Size: int64(len(content))})
		w.Write(content)
	}
	w.Close()
	zipper.Close()
	return data.Bytes()
}

func TestCompare(t *testing.T) {
	const archive = "tool-linux-amd64.tar.gz"
	for _, c := range []struct {
		name      string
		old, next []byte
		want      string
	}{
		{archive, tgz("tool-1.2.0/tool=program:1"), tgz("tool-1.3.0/tool=program:2"), ""},
		{archive, tgz("t-1.2.0-0a1b2c3d/bin/t1.2=program:1"), tgz("t-1.3.0-9f8e7d6c/bin/t1.3=program:2"), ""},
		{archive, tgz("./tool=program:1 README=text x/y/z=script"), tgz("tool=program:2 new=program:2"), ""},
		{archive, tgz("tool=unmoded:1"), tgz("tool=unmoded:2"), ""},
		{archive, tgz("tool=program:1 helper=program:1"), tgz("tool=program:2 helper=program:1"), ""},
		{archive, tgz("tool=program:1"), tgz("dist/tool=program:2"),
			"tool is no longer there; the archive has dist/tool"},
		{archive, tgz("tool=program:1"), tgz("tool-1.3.0=program:2"), "tool is no longer there"},
		{archive, tgz("bin/tool=script:1"), tgz("bin/tl=script:2"), "bin/tool is no longer there"},
		{archive, tgz("tool=program:1"), tgz("tool=unmoded:2"), "tool has lost its executable bit"},
		{archive, tgz("a/x.json=text"), tgz("b/x.json=text"), `its files are under "b/"`},
		{archive, tgz("tool-1.2.0/tool=program:1"), tgz("tool-1.3.0/tool=program:1"),
			"the old build under the new tag"},
		{archive, tgz("tool=program:1"), []byte("<html>Not found</html>"),
			"refused: 1.3.0: " + archive + " is not the archive"},
		{archive, tgz("tool=program:1"), elf(62, "2"), "refused"},
		{"tool", []byte("same"), []byte("same"), "the old build under the new tag"},
		{"tool-linux-amd64", elf(62, "1"), elf(183, "2"), "refused"},
		{"tool_linux_arm", elf(183, "1"), elf(183, "2"), ""},
		{"tool_linux_arm", elf(40, "1"), elf(183, "2"), "refused"},
		{"tool-linux-amd64", elf(183, "1"), elf(183, "2"), "So it was in 1.2.0"},
	} {
		got := compare(t, c.name, c.old, c.next)
		if !strings.Contains(got, c.want) || c.want == "" && got != "" {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

// compare returns the alarms for a move from one file to another, or the refusal.
func compare(t *testing.T, name string, old, next []byte) string {
	forge := sandbox.Start(t.TempDir())
	defer forge.Close()
	forge.Publish("acme/tool", "v1.2.0", time.Hour, map[string][]byte{name: old})
	forge.Publish("acme/tool", "v1.3.0", 0, map[string][]byte{name: next})
	hosts, _ := github.NewHosts(github.Settings{APIURL: forge.URL})
	target := config.Target{Upstream: config.Upstream{Repo: "acme/tool"}, Assets: []string{name}}
	fetcher := upstream.Fetcher{Source: hosts.Source(target.Upstream), Dir: t.TempDir()}
	l := &upstream.Listing{Target: target}
	if err := l.Read(t.Context(), fetcher.Source); err != nil {
		t.Fatal(err)
	}
	files, err := fetcher.Assets(t.Context(), target, l.Releases[0])
	if err != nil {
		t.Fatal(err)
	}
	r, err := Examine(target, l.Releases[0], files)
	if err != nil {
		t.Fatal(err)
	}
	findings := r.Compare(t.Context(), l.Releases[1], fetcher)
	names, err := r.CheckNames()
	if err != nil {
		return "refused: " + err.Error()
	}
	if alarms := append(append(findings, names...), r.Describe()...).Alarms(); len(alarms) > 0 {
		return fmt.Sprint(alarms)
	}
	return ""
}
