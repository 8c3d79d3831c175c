package lsp

import "encoding/json"

// Position is a place between two characters. Both numbers start at 0.
type Position struct {
	Line      int `json:"line"`
	Character int `json:"character"` // in UTF-16 code units, unless another [Encoding] is agreed
}

// Range is the text from Start up to End.
type Range struct {
	Start Position `json:"start"`
	End   Position `json:"end"`
}

// Location is a range in a document.
type Location struct {
	URI   string `json:"uri"`
	Range Range  `json:"range"`
}

// Change is one edit of a document. Without a range it replaces the whole text.
type Change struct {
	Range *Range `json:"range,omitempty"`
	Text  string `json:"text"`
}

// Severity is the weight of a diagnostic.
type Severity int

// The severities, gravest first.
const (
	SeverityError Severity = 1 + iota
	SeverityWarning
	SeverityInformation
	SeverityHint
)

// String names the severity. Editors show a diagnostic that has none as an error.
func (s Severity) String() string {
	switch s {
	case SeverityWarning:
		return "warning"
	case SeverityInformation:
		return "information"
	case SeverityHint:
		return "hint"
	}
	return "error"
}

// Diagnostic is one finding of a server.
type Diagnostic struct {
	Range    Range           `json:"range"`
	Severity Severity        `json:"severity,omitempty"`
	Code     json.RawMessage `json:"code,omitempty"` // a number or a string
	Source   string          `json:"source,omitempty"`
	Message  string          `json:"message"`
}

// The names by which our proxy and our client recognise each other.
const (
	OwnClient   = "pinbot"         // the client's name
	OwnSource   = "pinbot-lsp"     // the source of a diagnostic that is the proxy's own
	NotAnalysed = `"not-analysed"` // the code of one that stands for a report that never came
)

// PublishDiagnostics replaces all the findings of one document.
type PublishDiagnostics struct {
	URI         string       `json:"uri"`
	Version     *int         `json:"version,omitempty"`
	Diagnostics []Diagnostic `json:"diagnostics"`
}

// ServerInfo is what a server says of itself.
type ServerInfo struct {
	Name    string `json:"name"`
	Version string `json:"version,omitempty"`
}
