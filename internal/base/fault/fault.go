// Package fault defines the one error type that every stage reports.
package fault

import (
	"fmt"
	"runtime/debug"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/base/fault/kind"
)

// The kinds of fault, for errors.Is.
var (
	ErrInvalid     = kind.ErrInvalid
	ErrUnsupported = kind.ErrUnsupported
	ErrAssertion   = kind.ErrAssertion
	ErrLimit       = kind.ErrLimit
	ErrInternal    = kind.ErrInternal
)

// ErrDoubt is the kind of a warning that a derivative may not be the one that a model's framework gives.
var ErrDoubt = fmt.Errorf("doubtful derivative: %w", ErrUnsupported)

// Pos is a place in a Go file or a model file. Any part may be unknown (zero).
type Pos struct {
	File         string
	Line, Column int
}

const nodePrefix = `node "`

// NodePos is the place of a node of a model's graph.
func NodePos(name string) Pos { return Pos{File: "node " + strconv.Quote(name)} }

// IsNode reports whether p is a NodePos.
func IsNode(p Pos) bool { return p.Line == 0 && strings.HasPrefix(p.File, nodePrefix) }

func (p Pos) String() string {
	var parts []string
	if p.File != "" {
		parts = append(parts, p.File)
	}
	if p.Line > 0 {
		parts = append(parts, fmt.Sprint(p.Line))
		if p.Column > 0 {
			parts = append(parts, fmt.Sprint(p.Column))
		}
	}
	return strings.Join(parts, ":")
}

// Error says what went wrong, in which op and where.
type Error struct {
	Kind    error // one of the Err values above, or an underlying error
	Pos     Pos
	Op      string
	Message string
}

// New returns an error of the given kind, with no place or op.
func New(kind error, format string, args ...any) *Error {
	return &Error{Kind: kind, Message: fmt.Sprintf(format, args...)}
}

func (e *Error) Error() string {
	var text strings.Builder
	for _, part := range []string{e.Pos.String(), e.Op} {
		if part != "" {
			text.WriteString(part + ": ")
		}
	}
	return text.String() + e.Message
}

func (e *Error) Unwrap() error { return e.Kind }

// Raise panics with an *Error. Code that builds IR reports mistakes so, and
// the entry point of its stage defers Catch.
func Raise(kind error, format string, args ...any) {
	panic(New(kind, format, args...))
}

// RaiseUnsupported raises one fault that lists each of the refusals once, if there are any.
func RaiseUnsupported(refusals []*Error) {
	var lines []string
	listed := map[string]bool{}
	for _, refusal := range refusals {
		if line := refusal.Error(); !listed[line] {
			listed[line], lines = true, append(lines, line)
		}
	}
	if len(lines) == 1 {
		panic(refusals[0])
	} else if len(lines) > 1 {
		Raise(ErrUnsupported, "%d operations are not supported:\n%s", len(lines), strings.Join(lines, "\n"))
	}
}

// Catch turns a panic into *err, when deferred. A panic that is no *Error is
// a bug in weft, and becomes an ErrInternal with the place where it happened.
func Catch(err *error) {
	switch cause := recover().(type) {
	case nil:
	case *Error:
		*err = cause
	default:
		*err = New(ErrInternal, "internal error: %v (%s)", cause, panicSite())
	}
}

// panicSite lists the innermost frames of weft's own code below the panic.
func panicSite() string {
	_, stack, _ := strings.Cut(string(debug.Stack()), "\npanic(")
	var sites []string
	for line := range strings.Lines(stack) {
		_, site, found := strings.Cut(line, "/internal/")
		if found && strings.HasPrefix(line, "\t") && len(sites) < 5 {
			sites = append(sites, strings.Fields(site)[0])
		}
	}
	return strings.Join(sites, " < ")
}
