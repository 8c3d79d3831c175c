package lsp

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"io"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestFramingSurvivesAnyChunking(t *testing.T) {
	flag.Set("rapid.seed", "1")
	rapid.Check(t, func(t *rapid.T) {
		pieces := rapid.SampledFrom([]string{"Content-Length: 3", "\r\n", "é", "{}", strings.Repeat("x", 5000)})
		var stream bytes.Buffer
		var bodies []string
		for range rapid.IntRange(0, 5).Draw(t, "frames") {
			bodies = append(bodies, strings.Join(rapid.SliceOf(pieces).Draw(t, "body"), ""))
			NewWriter(&stream).Write([]byte(bodies[len(bodies)-1]))
		}
		var chunks []io.Reader
		for stream.Len() > 0 {
			chunks = append(chunks, bytes.NewReader(stream.Next(rapid.IntRange(1, 9000).Draw(t, "chunk"))))
		}
		r := NewReader(io.MultiReader(chunks...))
		for _, want := range bodies {
			if got, err := r.Read(); string(got) != want || err != nil {
				t.Fatalf("got %q, %v; want %q", got, err, want)
			}
		}
		if _, err := r.Read(); !errors.Is(err, io.EOF) {
			t.Fatal(err)
		}
	})
}

func TestFrameHeaders(t *testing.T) {
	for input, want := range map[string]string{
		"content-length:2\r\nContent-Type: x\r\n\r\n{}": "{}",
		"a banner\n":                                      "not a message header",
		"\r\nContent-Length: 2\n\n{}":                     "{}",
		"Content-Length: 3\r\n\r\n{}":                     "unexpected EOF",
		"Content-Length: 3\r\n\r\n":                       "unexpected EOF",
		"Content-Len":                                     "unexpected EOF",
		"Content-Type: x\r\n\r\n{}":                       "no Content-Length",
		"Content-Length: -1\r\n\r\n":                      "not a message length",
		"Content-Length: 33554433\r\n\r\n":                "32 MiB",
		"Content-Length: 99999999999999999999999\r\n\r\n": "32 MiB",
		strings.Repeat("x", 1<<20):                        "8 KiB",
		strings.Repeat("\n", 1<<20):                       "8 KiB",
	} {
		got, err := NewReader(strings.NewReader(input)).Read()
		if err != nil {
			got = []byte(err.Error())
		}
		if !strings.Contains(string(got), want) {
			t.Errorf("%.40q: got %q, want %q", input, got, want)
		}
	}
}

func TestNestingLimit(t *testing.T) {
	deep := strings.Repeat("[", 20_000) + strings.Repeat("]", 20_000)
	for params, ok := range map[string]bool{deep: false, `["\\",` + deep + `]`: false, `"\"` + deep + `"`: true} {
		if _, err := Parse([]byte(`{"method":"x","params":` + params + `}`)); (err == nil) != ok {
			t.Errorf("%.20s: got %v", params, err)
		}
	}
}

// Whatever is accepted is JSON to the standard library too, and means the same when encoded again.
func FuzzFrames(f *testing.F) {
	for _, body := range []string{
		`{"id":1,"method":"a","params":{"b":["\ud83d\"\\"]}}`, `{"id":"a","result":null}`,
		`{"id":null,"error":{"code":-1,"message":"é","data":[1e3]}}`,
	} {
		var frame bytes.Buffer
		NewWriter(&frame).Write([]byte(body))
		f.Add(frame.Bytes())
	}
	f.Fuzz(func(t *testing.T, stream []byte) {
		body, err := NewReader(bytes.NewReader(stream)).Read()
		if err != nil {
			body = stream
		}
		m, err := Parse(body)
		if err != nil {
			return
		}
		again, err := Parse(m.Encode())
		if !json.Valid(body) || !json.Valid(m.Encode()) || err != nil || !bytes.Equal(again.Encode(), m.Encode()) {
			t.Fatalf("%q became %q, then %q: %v", body, m.Encode(), again.Encode(), err)
		}
	})
}
