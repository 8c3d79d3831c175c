// Package hint gives an error the words that tell a person what to do about it.
package hint

import (
	"fmt"
	"strings"
)

// Error is an error with a hint. Its message leaves the hint out, so that it can be wrapped and quoted.
type Error struct {
	Err  error
	Hint string
}

func (e *Error) Error() string { return e.Err.Error() }
func (e *Error) Unwrap() error { return e.Err }

// Add returns err, which must not be nil, with a hint.
func Add(err error, format string, args ...any) error {
	return &Error{err, fmt.Sprintf(format, args...)}
}

// Text returns err as a person should read it: the message, and then each hint.
func Text(err error) string {
	var messages, texts []string
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		for _, part := range joined.Unwrap() {
			messages = append(messages, part.Error())
			texts = append(texts, Text(part))
		}
	}
	// The errors of [errors.Join] each keep their own hints. fmt.Errorf with two %w has words of its own.
	if strings.Join(messages, "\n") == err.Error() {
		return strings.Join(texts, "\n")
	}
	return err.Error() + hints(err)
}

func hints(err error) string {
	switch e := err.(type) { //nolint:errorlint // this walks the chain itself
	case *Error:
		return hints(e.Err) + "\nhint: " + e.Hint
	case interface{ Unwrap() error }:
		return hints(e.Unwrap())
	case interface{ Unwrap() []error }:
		var all strings.Builder
		for _, part := range e.Unwrap() {
			all.WriteString(hints(part))
		}
		return all.String()
	}
	return ""
}
