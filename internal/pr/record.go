// Package pr is what pinbot writes for a pull request, and reads back in a later run:
// the texts, the record in the body, and the seal on the commit. It makes no request.
package pr

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"time"

	"pinbot/internal/evidence"
)

const recordFormat = 2

// Record is what a later run needs to know about a pull request. It is a hidden line of the body.
type Record struct {
	Format int    `json:"format"` // 0 if a person has removed the record
	Moves  []Move `json:"moves"`
	Base   string `json:"base,omitempty"`  // the branch that it was proposed to
	Title  string `json:"title,omitempty"` // the one that pinbot gave it
	Commit string `json:"commit"`          // the one that the body describes

	Verdict    evidence.Verdict `json:"verdict,omitempty"`    // the one that the body opens with
	Notice     Cause            `json:"notice,omitempty"`     // why a notice stands in for the commit's own verdict
	NoticeID   string           `json:"notice_id,omitempty"`  // a digest of that notice
	Alert      string           `json:"alert,omitempty"`      // a digest of what the body says is wrong on the base
	Unprobed   bool             `json:"unprobed,omitempty"`   // the probe was left out
	Unfinished bool             `json:"unfinished,omitempty"` // labels and reviewers are still to come
	Retired    bool             `json:"retired,omitempty"`    // pinbot closed it, so nobody declined it
}

// Move is one target's part in a pull request.
type Move struct {
	Target  string   `json:"target"`
	From    string   `json:"from"`
	Version string   `json:"version"`
	Request *Request `json:"request,omitempty"` // set if a person asked for this version
}

// Request says which releases there were when a person chose one, so that a newer one can be told.
type Request struct {
	Highest string    `json:"highest,omitempty"`
	Newest  time.Time `json:"newest,omitzero"`
}

// Move returns a target's move. Its Version is empty if the target has none.
func (r Record) Move(target string) Move {
	for _, m := range r.Moves {
		if m.Target == target {
			return m
		}
	}
	return Move{}
}

var recordLine = regexp.MustCompile(`<!-- pinbot (\{.*\}) -->`)

// ReadRecord returns the record of a pull request from the branch of the named unit.
func ReadRecord(unit, title, body string, created time.Time) Record {
	var stored struct {
		Record
		// Format 1 had one move, at the top level.
		From, Version string
		Chosen        bool
	}
	found := recordLine.FindStringSubmatch(body)
	if found == nil || json.Unmarshal([]byte(found[1]), &stored) != nil {
		return Record{Moves: []Move{{Target: unit, Version: lastWord(title)}}}
	}
	if stored.Format == 1 {
		move := Move{Target: unit, From: stored.From, Version: stored.Version}
		if stored.Chosen {
			move.Request = &Request{Newest: created}
		}
		stored.Moves = []Move{move}
	}
	return stored.Record
}

// lastWord is the version, in each of pinbot's own titles.
func lastWord(title string) string { return title[strings.LastIndex(title, " ")+1:] }

// line returns r as a body holds it.
func (r Record) line() string {
	r.Format = recordFormat
	data, _ := json.Marshal(r) // it cannot fail, and it escapes the > that would end the comment
	return fmt.Sprintf("<!-- pinbot %s -->", data)
}

// Body is the text of a pull request, in three parts.
type Body struct {
	Ours   string
	Record Record
	Theirs string // what a person has added below the record
}

// SplitBody returns the parts of a body that has the given record.
func SplitBody(text string, record Record) Body {
	parts := recordLine.Split(text, 2)
	if len(parts) == 2 {
		return Body{strings.TrimSpace(parts[0]), record, parts[1]}
	}
	if opening.MatchString(text) || text == "" {
		return Body{Ours: strings.TrimSpace(text), Record: record}
	}
	return Body{Record: record, Theirs: "\n\n" + text} // a person has rewritten it all
}

func (b Body) String() string {
	return strings.TrimLeft(b.Ours+"\n\n"+b.Record.line()+b.Theirs, "\n")
}
