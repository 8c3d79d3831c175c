package plain

import "testing"

func TestOutsideTextCannotActOnATerminal(t *testing.T) {
	const hostile = "a\x1b[2J\tb\r\nc\rd\u202e\u009bé"
	if got, want := Text(hostile), "a\\x1b[2J\tb\nc\\rd\\u202e\\u009bé"; got != want {
		t.Errorf("Text = %q, want %q", got, want)
	}
	if got, want := Line(hostile), `a\x1b[2J b c d\u202e\u009bé`; got != want {
		t.Errorf("Line = %q, want %q", got, want)
	}
}

func TestRedactSkipsUnsetSecrets(t *testing.T) {
	if got, want := Redact("key s3 and s3", "", "s3"), "key [redacted] and [redacted]"; got != want {
		t.Errorf("Redact = %q, want %q", got, want)
	}
}
