package tfexample

import (
	"encoding/binary"
	"iter"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
)

// Records are read field by field, so that a feature which nothing asks for is never decoded.

// field is one field of a message. Its value is without any length that comes before it.
type field struct {
	number protowire.Number
	kind   protowire.Type
	value  []byte
}

func wellFormed(ok bool) {
	if !ok {
		fault.Raise(fault.ErrInvalid, "it is not a serialised tf.Example or tf.SequenceExample")
	}
}

func fields(message []byte) iter.Seq[field] {
	return func(yield func(field) bool) {
		for len(message) > 0 {
			number, kind, tag := protowire.ConsumeTag(message)
			wellFormed(tag > 0)
			size := protowire.ConsumeFieldValue(number, kind, message[tag:])
			wellFormed(size >= 0)
			value := message[tag : tag+size]
			if kind == protowire.BytesType {
				value, _ = protowire.ConsumeBytes(value)
			}
			if message = message[tag+size:]; !yield(field{number, kind, value}) {
				return
			}
		}
	}
}

// inner visits the messages or strings that have a number.
func inner(message []byte, number protowire.Number) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for f := range fields(message) {
			if f.number != number {
				continue
			}
			if wellFormed(f.kind == protowire.BytesType); !yield(f.value) {
				return
			}
		}
	}
}

// The fields of a SequenceExample. An Example has only the first.
const (
	featuresField     = 1
	featureListsField = 2
)

// entries visits the map in a field of a record.
func entries(record []byte, number protowire.Number, visit func(key, value []byte)) {
	for holder := range inner(record, number) {
		for entry := range inner(holder, 1) {
			var key, value []byte
			for f := range fields(entry) {
				switch f.number {
				case 1:
					key = f.value
				case 2:
					value = f.value
				}
			}
			visit(key, value)
		}
	}
}

// listTypes has the type of each field of a Feature.
var listTypes = map[protowire.Number]array.DType{1: array.String, 2: array.Float32, 3: array.Int64}

// values collects the elements of one feature from all records.
type values struct {
	dtype   array.DType
	strings []string
	data    []byte
}

func (v *values) len() int { return len(v.strings) + len(v.data)/v.dtype.Size() }

func (v *values) array() *array.Array {
	if v.dtype == array.String {
		return array.FromStrings(v.strings, v.len())
	}
	a := array.New(array.Of(v.dtype, v.len()))
	copy(a.Data, v.data)
	return a
}

// add reads a Feature, and reports whether it has a list.
func (v *values) add(feature []byte) (present bool) {
	for list := range fields(feature) {
		wellFormed(list.kind == protowire.BytesType && listTypes[list.number] != 0)
		if listTypes[list.number] != v.dtype {
			fault.Raise(fault.ErrInvalid, "it holds %v, where the model needs %v", listTypes[list.number], v.dtype)
		}
		present = true
		for f := range fields(list.value) {
			wellFormed(f.number == 1)
			v.addElements(f)
		}
	}
	return present
}

// addElements reads one element, or many that are packed.
func (v *values) addElements(f field) {
	packed := f.kind == protowire.BytesType
	switch v.dtype {
	case array.String:
		wellFormed(packed)
		v.strings = append(v.strings, string(f.value))
	case array.Float32:
		wellFormed(packed && len(f.value)%4 == 0 || f.kind == protowire.Fixed32Type)
		v.data = append(v.data, f.value...)
	default:
		wellFormed(packed || f.kind == protowire.VarintType)
		for rest := f.value; len(rest) > 0; {
			number, size := protowire.ConsumeVarint(rest)
			wellFormed(size > 0)
			v.data, rest = binary.LittleEndian.AppendUint64(v.data, number), rest[size:]
		}
	}
}
