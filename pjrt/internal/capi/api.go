// Package capi calls a plugin through PJRT's C interface, without cgo. It declares
// the part of that interface which weft uses, and owns nothing: callers destroy what they make.
//
// Every C function takes a pointer to a struct of its arguments and results, which begins
// with its own size, and returns an error object or null.
package capi

import (
	"errors"
	"fmt"
	"structs"
	"sync"
	"unsafe"

	"github.com/weft/weft/internal/base/fault"
)

// The versions of the interface that weft speaks. A later minor version only adds to it.
const (
	major      = 0
	leastMinor = 40
)

// function is a position in a plugin's table.
type function int

const (
	errorDestroy          function = 0
	errorMessage          function = 1
	errorCode             function = 2
	pluginInitialize      function = 3
	pluginAttributes      function = 4
	eventDestroy          function = 5
	eventAwait            function = 8
	clientCreate          function = 10
	clientDestroy         function = 11
	clientPlatformName    function = 12
	clientDevices         function = 16 // the addressable ones
	clientCompile         function = 20
	clientBufferFromHost  function = 22
	descriptionID         function = 23
	descriptionKind       function = 26
	deviceDescription     function = 29
	executableDestroy     function = 40
	loadedDestroy         function = 50
	loadedExecutable      function = 51
	loadedExecute         function = 55
	bufferDestroy         function = 58
	bufferCopyToDevice    function = 69
	bufferToHost          function = 70
	executableMemoryStats function = 96
	numFunctions                   = executableMemoryStats + 1
	numNecessaryFunctions          = bufferToHost + 1
)

// header begins every struct of the interface.
type header struct {
	_          structs.HostLayout
	size       uintptr
	extensions uintptr
}

// table is what a plugin exports. Only the first header.size bytes of it exist.
type table struct {
	header
	version struct {
		header
		major, minor int32
	}
	functions [0]uintptr
}

// sized is a struct as it is passed. A plugin refuses one that is smaller than it knows it,
// so zeros, which are the defaults, follow in place of the fields of later versions.
type sized[T any] struct {
	header
	fields T
	later  [16]uint64
}

func withSize[T any](fields T) *sized[T] {
	s := &sized[T]{fields: fields}
	s.size = unsafe.Sizeof(*s)
	return s
}

// API is a loaded and initialised plugin.
type API struct {
	// Minor is the minor version of the interface that the plugin was built with.
	Minor int
	// Attributes are what it says of itself.
	Attributes map[string]any

	functions [numFunctions]uintptr
}

// A library is initialised once, under however many names it is loaded.
var (
	loading sync.Mutex
	loaded  = map[*table]*API{}
)

// Load opens the plugin at path.
func Load(path string) (*API, error) {
	loading.Lock()
	defer loading.Unlock()
	t, err := open(path)
	switch {
	case err != nil:
		return nil, err
	case t == nil:
		return nil, errors.New("its function GetPjrtApi returns nothing")
	case loaded[t] != nil:
		return loaded[t], nil
	}
	count := (int(t.size) - int(unsafe.Offsetof(t.functions))) / int(unsafe.Sizeof(uintptr(0)))
	if err := checkInterface(int(t.version.major), int(t.version.minor), count); err != nil {
		return nil, err
	}
	api := &API{Minor: int(t.version.minor)}
	copy(api.functions[:], unsafe.Slice((*uintptr)(unsafe.Pointer(&t.functions)), count))
	if _, err := call(api, pluginInitialize, struct{}{}); err != nil {
		return nil, err
	}
	listed, err := call(api, pluginAttributes, span[namedValue]{})
	if err != nil && !errors.Is(err, fault.ErrUnsupported) {
		return nil, err
	}
	api.Attributes, loaded[t] = decodeValues(listed.slice()), api
	return api, nil
}

func checkInterface(itsMajor, itsMinor, functions int) error {
	if itsMajor != major || itsMinor < leastMinor {
		return fmt.Errorf("it has version %d.%d of the PJRT interface, and weft needs %d.%d or a later %[3]d.x", itsMajor, itsMinor, major, leastMinor)
	}
	if functions < int(numNecessaryFunctions) {
		return fmt.Errorf("it has %d functions, too few for version %d.%d of the PJRT interface", functions, itsMajor, itsMinor)
	}
	return nil
}

// call passes args to f, and returns them with the results filled in.
func call[T any](api *API, f function, args T) (*T, error) {
	s := withSize(args)
	if api.functions[f] == 0 {
		return &s.fields, fault.New(fault.ErrUnsupported, "the plugin lacks function %d of the PJRT interface", f)
	}
	return &s.fields, api.consume(invoke(api.functions[f], unsafe.Pointer(s)))
}

// consume turns an error object, or null, into an error.
func (api *API) consume(failure uintptr) error {
	if failure == 0 {
		return nil
	}
	message := withSize(query[span[byte]]{subject: failure})
	code := withSize(query[int32]{subject: failure})
	invoke(api.functions[errorMessage], unsafe.Pointer(message))
	invoke(api.functions[errorCode], unsafe.Pointer(code))
	err := fault.New(kindOf(code.fields.answer), "%s", message.fields.answer.slice())
	invoke(api.functions[errorDestroy], unsafe.Pointer(withSize(failure)))
	return err
}

// kindOf classifies a status code, which is one of gRPC's.
func kindOf(code int32) error {
	const invalidArgument, notFound, resourceExhausted, failedPrecondition, outOfRange, unimplemented = 3, 5, 8, 9, 11, 12
	switch code {
	case invalidArgument, notFound, failedPrecondition, outOfRange:
		return fault.ErrInvalid
	case resourceExhausted:
		return fault.ErrLimit
	case unimplemented:
		return fault.ErrUnsupported
	default:
		return fault.ErrInternal
	}
}

// query is the arguments of a function that tells one thing about one object.
type query[T any] struct {
	subject uintptr
	answer  T
}

func ask[T any, Handle ~uintptr](api *API, f function, subject Handle) (T, error) {
	q, err := call(api, f, query[T]{subject: uintptr(subject)})
	return q.answer, err
}

// destroy frees an object. That fails only for one that is not valid, and then nothing is left to do.
func destroy[Handle ~uintptr](api *API, f function, subject Handle) {
	if subject != 0 {
		_, _ = call(api, f, subject)
	}
}

// span is a pointer followed by a count.
type span[T any] struct {
	first *T
	count int
}

func spanOf[T any](items []T) span[T] { return span[T]{unsafe.SliceData(items), len(items)} }

func (s span[T]) slice() []T { return unsafe.Slice(s.first, s.count) }
