package node

import (
	_ "embed"
	"strings"
	"sync"

	"google.golang.org/protobuf/encoding/prototext"

	"github.com/weft/weft/internal/load/tensorflow/pb"
)

// definitions.py writes this file from TensorFlow's op registry, and describes its format.
//
//go:embed definitions.txt
var definitionsText string

// Definition is what TensorFlow declares about an op.
type Definition struct {
	Inputs, Outputs []Argument
	Attrs           map[string]Attribute
	// Stateful says that the op has effects, or that its outputs do not follow from its inputs alone.
	Stateful bool
}

// Argument is an input or an output.
type Argument struct {
	Name string
	// Count names the attribute, a number or a list of types, that gives the length of a list of tensors.
	Count string
	// Type, of an output, is the attribute that gives its type, or the number of a pb.DataType.
	Type string
}

// Attribute is the declaration of an attribute.
type Attribute struct {
	Default *pb.Attr // nil if it is required
	Implied bool     // by the inputs: it is their type or their number
}

var definitions = sync.OnceValue(func() map[string]func() *Definition {
	all := map[string]func() *Definition{}
	for line := range strings.Lines(definitionsText) {
		name, rest, _ := strings.Cut(strings.TrimRight(line, "\r\n"), "\t")
		name, stateful := strings.CutSuffix(name, "!")
		all[name] = sync.OnceValue(func() *Definition { return parseDefinition(rest, stateful) })
	}
	return all
})

// Lookup returns the definition of an op, or nil if weft has none.
func Lookup(op string) *Definition {
	if parse := definitions()[op]; parse != nil {
		return parse()
	}
	return nil
}

func parseDefinition(text string, stateful bool) *Definition {
	inputs, text, _ := strings.Cut(text, "\t")
	outputs, text, _ := strings.Cut(text, "\t")
	d := &Definition{Inputs: parseArguments(inputs), Outputs: parseArguments(outputs), Attrs: map[string]Attribute{}, Stateful: stateful}
	for field := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '\t' }) {
		field, implied := strings.CutPrefix(field, "~")
		name, value, hasDefault := strings.Cut(field, "=")
		attr := Attribute{Implied: implied}
		if hasDefault {
			attr.Default = &pb.Attr{}
			if err := (prototext.UnmarshalOptions{DiscardUnknown: true}).Unmarshal([]byte(value), attr.Default); err != nil {
				panic(err)
			}
		}
		d.Attrs[name] = attr
	}
	return d
}

func parseArguments(text string) []Argument {
	var args []Argument
	for field := range strings.FieldsSeq(text) {
		field, dtype, _ := strings.Cut(field, ":")
		name, count, _ := strings.Cut(field, "*")
		args = append(args, Argument{name, count, dtype})
	}
	return args
}
