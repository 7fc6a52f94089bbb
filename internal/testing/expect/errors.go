// Package expect checks the errors and the numbers that tests expect.
package expect

import (
	"errors"
	"strings"
	"testing"

	"github.com/weft/weft/internal/base/fault"
	_ "github.com/weft/weft/internal/testing/verify" // for every test that uses this package
)

// Is checks that err is of a kind, and that its text has all the parts.
func Is(t testing.TB, err, kind error, parts ...string) {
	t.Helper()
	if !errors.Is(err, kind) {
		t.Fatalf("got %v, want an error of kind %q", err, kind)
	}
	for _, part := range parts {
		if !strings.Contains(err.Error(), part) {
			t.Errorf("got %q, want it to mention %q", err, part)
		}
	}
}

// IsFault is Is for an error that must also be a *weft.Error.
func IsFault(t testing.TB, err, kind error, parts ...string) {
	t.Helper()
	if _, ok := errors.AsType[*fault.Error](err); !ok {
		t.Fatalf("got %v, want a *weft.Error of kind %q", err, kind)
	}
	Is(t, err, kind, parts...)
}
