package pr

import (
	"testing"
	"time"
)

// FuzzRecord checks that a record survives whatever a person adds below it, and a notice above it.
func FuzzRecord(f *testing.F) {
	f.Add("tool", "a note", "it failed")
	f.Add("-->", `<!-- pinbot {"format":2} -->`, `<!-- pinbot {"retired":true} -->`)
	f.Fuzz(func(t *testing.T, commit, added, detail string) {
		record := Record{Commit: Digest(commit), Moves: []Move{{Target: "tool", Version: "1.1"}}}
		body := Body{Ours: "**Safe to merge.**", Record: record, Theirs: "\n\n" + added}
		text := body.With(Notice{Cause: Failed, Detail: detail}).String()

		got := ReadRecord("tool", "", text, time.Time{})
		if got.Commit != record.Commit || got.Retired || got.Move("tool").Version != "1.1" || got.Notice != Failed {
			t.Errorf("read %+v from %q", got, text)
		}
		if theirs := SplitBody(text, got).Theirs; theirs != body.Theirs {
			t.Errorf("the person's text became %q", theirs)
		}
	})
}
