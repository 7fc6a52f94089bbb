package trace

import (
	"cmp"
	"errors"
	"path"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/weft/weft/internal/base/fault"
)

const modulePath = "github.com/weft/weft"

// sourceDirs tells where the source of the standard library and of weft was at build time.
var sourceDirs = sync.OnceValues(func() (standard, module string) {
	var counters [2]uintptr
	frames := runtime.CallersFrames(counters[:runtime.Callers(0, counters[:])])
	inRuntime, _ := frames.Next()
	here, _ := frames.Next()
	return path.Dir(path.Dir(inRuntime.File)), here.File[:strings.LastIndex(here.File, "/internal/")]
})

// places maps a program counter to its fault.Pos, which is zero unless it is the user's.
var places sync.Map

// Caller is the innermost place on the stack that is in the user's code. While a
// panic unwinds, that is where the panic began.
func Caller() fault.Pos {
	var counters [6]uintptr
	for skip := 2; ; skip += len(counters) {
		n := runtime.Callers(skip, counters[:])
		for _, pc := range counters[:n] {
			if pos := userPlace(pc); pos.File != "" {
				return pos
			}
		}
		if n < len(counters) {
			return fault.Pos{}
		}
	}
}

func userPlace(pc uintptr) fault.Pos {
	if known, found := places.Load(pc); found {
		return known.(fault.Pos)
	}
	var pos fault.Pos
	frame, _ := runtime.CallersFrames([]uintptr{pc}).Next()
	if isUsers(frame) {
		pos = fault.Pos{File: frame.File, Line: frame.Line}
	}
	places.Store(pc, pos)
	return pos
}

var standardCallers = []string{"runtime.", "internal/", "sync.", "slices.", "maps.", "iter.", "reflect."}

func isUsers(frame runtime.Frame) bool {
	standard, module := sourceDirs()
	within := func(folder string) bool { return strings.HasPrefix(frame.File, module+folder) }
	library := path.Dir(frame.File) == module || within("/internal/") || within("/cmd/") || strings.HasPrefix(frame.Function, modulePath+"/")
	// With -trimpath the standard library has no directory of its own, so those of its packages that call back into weft are known by name.
	system := strings.HasPrefix(frame.File, standard+"/") || slices.ContainsFunc(standardCallers, func(name string) bool { return strings.HasPrefix(frame.Function, name) })
	return !library && !system || strings.HasSuffix(frame.File, "_test.go")
}

// Blame is deferred, to give a fault that has no place yet the user's line and the name of op.
func Blame(op string) {
	cause := recover()
	if err, ok := cause.(*fault.Error); ok && err.Pos == (fault.Pos{}) {
		cause = &fault.Error{Kind: err.Kind, Pos: Caller(), Op: cmp.Or(err.Op, op), Message: err.Message}
	}
	if cause != nil {
		panic(cause)
	}
}

// Guard is deferred around the user's code, to turn its panic into *err.
func Guard(what string, err *error) {
	cause := recover()
	if cause == nil {
		return
	}
	if known, ok := cause.(*fault.Error); ok {
		*err = known
		return
	}
	kind := fault.ErrInvalid
	if underlying, ok := cause.(error); ok {
		kind = errors.Join(kind, underlying)
	}
	wrapped := fault.New(kind, "%s panicked: %v", what, cause)
	wrapped.Pos = Caller()
	*err = wrapped
}

// AsFault returns err as a *fault.Error, which it wraps if it is not one.
func AsFault(err error) *fault.Error {
	if known, ok := err.(*fault.Error); ok { //nolint:errorlint // a wrapper's text must not be lost
		return known
	}
	return fault.New(err, "%v", err)
}
