package hovergen

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"text/template"

	"pinbot/internal/base/hint"
)

// ParseTemplate reads a template for [Schema.Block]. It sees .Keys and the function json.
func ParseTemplate(text string) (*template.Template, error) {
	return template.New("hover").Funcs(template.FuncMap{"json": quote}).Parse(text)
}

// Block returns file with t's output between the line that holds <name> and the one that holds </name>.
func (s *Schema) Block(file []byte, name string, t *template.Template) ([]byte, error) {
	start, end, err := FindBlock(file, name)
	if err != nil {
		return nil, err
	}
	if len(s.keys) == 0 {
		return nil, errors.New("the schema gives no descriptions of named keys")
	}
	var out strings.Builder
	if err := t.Execute(&out, struct{ Keys []Key }{s.keys}); err != nil {
		return nil, err
	}
	body := strings.ToValidUTF8(out.String(), "\uFFFD")
	if body != "" && !strings.HasSuffix(body, "\n") {
		body += "\n"
	}
	eol := "\n"
	if bytes.HasSuffix(file[:start], []byte("\r\n")) {
		eol = "\r\n"
	}
	// A marker inside a description would confuse the next run. In a JSON string \u003c is the same text.
	body = strings.NewReplacer(
		"\r\n", eol,
		"\n", eol,
		"<"+name+">", `\u003c`+name+">",
		"</"+name+">", `\u003c/`+name+">",
	).Replace(body)
	return slices.Concat(file[:start], []byte(body), file[end:]), nil
}

// FindBlock returns the byte range of the lines between a block's markers.
func FindBlock(file []byte, name string) (start, end int, err error) {
	_, start, err = markerLine(file, "<"+name+">")
	if err != nil {
		return 0, 0, err
	}
	end, _, err = markerLine(file, "</"+name+">")
	if err != nil {
		return 0, 0, err
	}
	if end < start {
		return 0, 0, fmt.Errorf("</%s> must be on a later line than <%[1]s>", name)
	}
	return start, end, nil
}

// markerLine returns the byte range, with its line end, of the one line that holds marker.
func markerLine(file []byte, marker string) (start, end int, err error) {
	var number, found, offset int
	for line := range bytes.Lines(file) {
		number++
		if bytes.Contains(line, []byte(marker)) {
			if found > 0 {
				return 0, 0, hint.Add(fmt.Errorf("lines %d and %d both hold %s", found, number, marker),
					"keep one pair of markers")
			}
			found, start, end = number, offset, offset+len(line)
		}
		offset += len(line)
	}
	if found == 0 {
		return 0, 0, hint.Add(fmt.Errorf("no line holds %s", marker),
			"add it in a comment, to mark the generated lines")
	}
	return start, end, nil
}
