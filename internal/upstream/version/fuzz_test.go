package version

import "testing"

// FuzzOrder checks that any three tags are ordered consistently, and that a tag's form reads it back.
func FuzzOrder(f *testing.F) {
	f.Add("v1.2.3-rc1", "tool/1.2.3", "1.2.3+7")
	f.Add("2026-01-05T10-00-00Z", "v9.9p2", "v1.0-fork3")
	f.Fuzz(func(t *testing.T, first, second, third string) {
		form, a := Split(first)
		_, b := Split(second)
		_, c := Split(third)
		if a.Compare(b) != -b.Compare(a) {
			t.Errorf("%s and %s have no order", a, b)
		}
		if a.Compare(b) <= 0 && b.Compare(c) <= 0 && a.Compare(c) > 0 {
			t.Errorf("%s, %s and %s go round in a circle", a, b, c)
		}
		if read, ok := (Forms{form}).Read(first); ok && read != a {
			t.Errorf("%q has %s, and its form %q reads %s", first, a, form, read)
		}
	})
}
