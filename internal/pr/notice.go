package pr

import (
	"regexp"
	"strings"

	"pinbot/internal/evidence"
)

// Cause is why an open pull request no longer has the verdict that its commit earned.
type Cause string

// The causes.
const (
	Changed     Cause = "changed"      // upstream swapped or withdrew its release
	Failed      Cause = "failed"       // it had to be built again, and that failed
	ProbeFailed Cause = "probe-failed" // like Failed, but only a run with the probe can take it back
	Held        Cause = "held"         // a person changed its branch
	Outdated    Cause = "outdated"     // it has to be built again, which is not possible yet
)

var explanations = map[Cause]string{
	Changed:     "Upstream changed the release after pinbot proposed it.",
	Failed:      "pinbot built this change again on the current base, and that failed.",
	ProbeFailed: "The new program failed its probe.",
	Held: "A person has changed this branch. pinbot has not checked that, and will not update the branch, " +
		"not even for a newer release. pinbot takes over again once the branch is merged or deleted. " +
		"Deleting it closes this pull request, which declines this version.",
	Outdated: "What pinbot checked is out of date, and it could not build this change again yet.",
}

// Verdict returns what a pull request with this cause opens with.
func (c Cause) Verdict() evidence.Verdict {
	if c == Held || c == Outdated {
		return evidence.NeedsLook
	}
	return evidence.Unsafe
}

// Notice takes the place of the verdict at the top of an open pull request.
type Notice struct {
	Cause  Cause
	Detail string // plain text; never the output of a command
	JobURL string // of the CI job whose log has more; may be empty
}

// Text returns the notice as Markdown.
func (n Notice) Text() string {
	text := headline(n.Cause.Verdict()) + " " + explanations[n.Cause]
	if n.Detail != "" {
		text += "\n\n" + block(blockLimit, "text", n.Detail)
	}
	if n.JobURL != "" {
		text += "\n\nThe output is in " + link("the log of the CI job", n.JobURL) + "."
	}
	return text
}

// id leaves the job out, so that the same notice is not written again on every run.
func (n Notice) id() string { return Digest(string(n.Cause) + n.Detail) }

func headline(v evidence.Verdict) string {
	return map[evidence.Verdict]string{
		evidence.Safe:      "**Safe to merge.**",
		evidence.Untested:  "**Verified, not tested.**",
		evidence.NeedsLook: "**Look before you merge.**",
		evidence.Unsafe:    "**Do not merge.**",
	}[v]
}

const noticeEnd = "\n\n<!-- pinbot: end of notice -->"

// opening matches the line with the verdict that a commit earned.
var opening = regexp.MustCompile(`(?m)^\*\*(Safe to merge|Verified, not tested|Look before you merge).*\r?\n?`)

// Shows reports whether the body opens with n already.
func (b Body) Shows(n Notice) bool {
	return b.Record.NoticeID == n.id() && strings.HasPrefix(b.Ours, headline(n.Cause.Verdict()))
}

// With returns the body with n in place of its verdict, or of an earlier notice.
func (b Body) With(n Notice) Body {
	_, rest, noticed := strings.Cut(b.Ours, strings.TrimSpace(noticeEnd))
	if !noticed {
		rest = strings.Replace(b.Ours, opening.FindString(b.Ours), "", 1)
	}
	b.Ours = strings.TrimSpace(n.Text() + noticeEnd + "\n\n" + strings.TrimSpace(rest))
	b.Record.Verdict = n.Cause.Verdict()
	b.Record.Notice = n.Cause
	b.Record.NoticeID = n.id()
	return b
}

// Topic is the subject of a comment. pinbot keeps at most one comment on each.
type Topic string

// The topics.
const (
	TopicUnsafe Topic = "unsafe"
	TopicHeld   Topic = "held"
	TopicClosed Topic = "retired"
)

// TakenBack replaces a warning whose cause has gone.
const TakenBack = "pinbot has taken back the warning that stood here, as its cause has gone."

// Comment returns a comment that [Topic.Matches] will recognise.
func (t Topic) Comment(text string) string { return text + "\n\n<!-- pinbot: " + string(t) + " -->" }

// marker ends each comment of pinbot's. Format 1 had two more words for a warning, each with a digest.
var marker = regexp.MustCompile(`\n<!-- pinbot: (\w+)[ \w]* -->\s*$`)

// Matches reports whether a comment is pinbot's on this topic.
func (t Topic) Matches(comment string) bool {
	m := marker.FindStringSubmatch(comment)
	return m != nil && (Topic(m[1]) == t || t == TopicUnsafe && (m[1] == "changed" || m[1] == "failed"))
}
