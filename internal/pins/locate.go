package pins

import "pinbot/internal/config"

// Value is a stretch of a file that a bump would rewrite.
type Value struct {
	Start, End int    // byte offsets
	Asset      string // whose hash or size it is; empty for a version or a tag
}

// Locate returns the values that a pin's patterns match in its file.
func Locate(t config.Target, pin config.Pin, data []byte) ([]Value, error) {
	found, err := places(t, pin, data)
	var values []Value
	for _, p := range found {
		values = append(values, Value{p.start, p.end, p.asset})
	}
	return values, err
}
