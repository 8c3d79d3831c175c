// Package strict reads the JSON files whose every key pinbot defines.
package strict

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"pinbot/internal/base/plain"
)

// Unmarshal reads one object into v, and refuses a key that v lacks. After such an error, v has the other keys.
func Unmarshal(data []byte, v any) error {
	data = plain.TrimBOM(data)
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(v)

	lineAt := func(offset int64) int { return 1 + bytes.Count(data[:offset], []byte("\n")) }
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("line %d: %w", lineAt(syntax.Offset), err)
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrong.Field != "" {
		return fmt.Errorf("line %d: %q cannot be this %s", lineAt(wrong.Offset), wrong.Field, wrong.Value)
	}
	switch {
	case errors.Is(err, io.EOF):
		return errors.New("the file is empty")
	case errors.Is(err, io.ErrUnexpectedEOF):
		return errors.New("the file is cut short")
	case err != nil:
		return err
	case len(bytes.TrimSpace(data[decoder.InputOffset():])) > 0:
		return fmt.Errorf("line %d: want one object, and nothing after it", lineAt(decoder.InputOffset()))
	}
	return nil
}
