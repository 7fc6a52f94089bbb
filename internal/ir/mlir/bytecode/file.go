// Package bytecode reads StableHLO's portable artifacts: MLIR bytecode, in any of
// its versions, that holds ops of VHLO, the dialect that never changes.
package bytecode

import (
	"bytes"
	"strings"

	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/base/limit"
	"github.com/weft/weft/internal/ir/mlir/syntax"
)

const magic = "ML\xefR"

// The versions of the format, by what each brought.
const (
	withDialectVersions = iota + 1
	withRegionSections
	withUseListOrders
	withOptionalLocations
	withProperties
	newestVersion
)

// The sections of a file.
const (
	stringSection   = 0
	dialectSection  = 1
	entitySection   = 2
	sizeSection     = 3
	opSection       = 4
	propertySection = 8
)

// file holds the tables that ops refer to.
type file struct {
	name       string
	version    uint64
	strings    []string
	dialects   []string
	opNames    []string
	attrs      []*entity[syntax.Attr]
	types      []*entity[*syntax.Type]
	properties []stream

	values    []*syntax.Value // in scope, by number; nil until defined
	enclosing string          // the file and the function being read
	depth     int
}

// entity is an attribute or a type, which is decoded on first use.
type entity[T any] struct {
	encoding stream
	dialect  string
	isText   bool // the dialect had no encoding for it
	decoded  bool
	value    T
}

// Detect reports whether data starts as MLIR bytecode does.
func Detect(data []byte) bool { return bytes.HasPrefix(data, []byte(magic)) }

// Parse reads the ops at the top of a file. It raises faults, and does not keep data.
func Parse(name string, data []byte) []*syntax.Op {
	defer syntax.Locate(func() fault.Pos { return fault.Pos{File: name} })
	s := &stream{data: data}
	s.part(uint64(len(magic)))
	f := &file{name: name, enclosing: name, version: s.varint()}
	if producer := s.cString(); f.version > newestVersion {
		fault.Raise(fault.ErrUnsupported, "bytecode version %d, from %q, is newer than version %d", f.version, producer, newestVersion)
	}
	sections := map[byte]*stream{}
	for !s.done() {
		id, body := s.section()
		sections[id] = &body
	}
	for id := range byte(opSection + 1) {
		if sections[id] == nil {
			s.fail("section %d is missing", id)
		}
	}
	f.readStrings(sections[stringSection])
	f.readDialects(sections[dialectSection])
	f.readEntities(sections[sizeSection], sections[entitySection])
	if properties := sections[propertySection]; properties != nil && !properties.done() {
		f.properties = list(properties, (*stream).blob)
	}
	return f.block(sections[opSection], new(int)).Ops
}

func (f *file) readStrings(s *stream) {
	lengths := list(s, (*stream).varint)
	for i := range lengths {
		text := s.part(lengths[len(lengths)-1-i]).data
		f.strings = append(f.strings, strings.TrimSuffix(string(text), "\x00"))
	}
}

func (f *file) string(s *stream) string { return entry(s, f.strings, s.varint()) }

// flaggedString reads a string whose index has had a flag since some version.
func (f *file) flaggedString(s *stream, since uint64) (string, bool) {
	if f.version < since {
		return f.string(s), false
	}
	index, flag := s.flagged()
	return entry(s, f.strings, index), flag
}

func (f *file) readDialects(s *stream) {
	f.dialects = list(s, func(s *stream) string {
		name, versioned := f.flaggedString(s, withDialectVersions)
		if versioned {
			s.section()
		}
		return name
	})
	if f.version >= withOptionalLocations {
		s.varint() // The number of op names.
	}
	for !s.done() {
		dialect := entry(s, f.dialects, s.varint())
		for range s.count() {
			name, _ := f.flaggedString(s, withProperties)
			if len(dialect)+len(name) > maxNameLength {
				s.fail("an operation's name is too long")
			}
			f.opNames = append(f.opNames, dialect+"."+name)
		}
	}
}

const maxNameLength = 200

func (f *file) readEntities(sizes, data *stream) {
	numAttrs, numTypes := sizes.count(), sizes.count()
	for len(f.attrs)+len(f.types) < numAttrs+numTypes {
		dialect := entry(sizes, f.dialects, sizes.varint())
		for range sizes.count() {
			size, custom := sizes.flagged()
			if len(f.attrs) < numAttrs {
				f.attrs = append(f.attrs, &entity[syntax.Attr]{encoding: data.part(size), dialect: dialect, isText: !custom})
			} else {
				f.types = append(f.types, &entity[*syntax.Type]{encoding: data.part(size), dialect: dialect, isText: !custom})
			}
		}
	}
}

// enter and leave bracket whatever recurses, which also stops a cycle.
func (f *file) enter() {
	f.depth++
	if f.depth > limit.Nesting {
		fault.Raise(fault.ErrLimit, "nesting is deeper than %d", limit.Nesting)
	}
}

func (f *file) leave() { f.depth-- }

func resolve[T any](f *file, e *entity[T], decode func(*entity[T], *stream) T) T {
	if !e.decoded {
		f.enter()
		s := e.encoding
		e.value, e.decoded = decode(e, &s), true
		f.leave()
	}
	return e.value
}

// Producer returns the name that the writer of well-formed bytecode gave itself, such as "StableHLO_v1.9.3". For other data it is "".
func Producer(data []byte) string {
	if !Detect(data) {
		return ""
	}
	s := &stream{data: data}
	s.part(uint64(len(magic)))
	s.varint()
	return s.cString()
}
