// Package tfcompile reads tfcompile's configuration file, which lists a graph's feeds, fetches and variables.
package tfcompile

//go:generate protoc -I ../../../.. --go_out=../../../.. --go_opt=paths=source_relative internal/load/tensorflow/tfcompile/config.proto

import (
	"bytes"
	"cmp"
	"os"
	"strconv"
	"strings"

	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/proto"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/front/model"
	"github.com/weft/weft/internal/load/tensorflow/pb"
)

// File is a configuration that has been checked.
type File struct{ Feeds, Fetches, Variables []Entry }

// Entry is a feed, a fetch or a variable. Its port's Name is the node's, with :I after it for any
// output but the first. Its DType is 0, and AnyRank is set, where the file leaves them to the graph.
type Entry struct {
	model.Port
	Node     string
	Alias    string // the name for generated code, or ""
	ReadOnly bool
}

// Read reads a file in text or binary form, which it tells apart by content.
func Read(path string) (*File, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return parse(path, data)
}

func parse(path string, data []byte) (*File, error) {
	unmarshal := prototext.Unmarshal
	// The binary form has such a byte in the tag of each fetch.
	if bytes.ContainsFunc(data, func(r rune) bool { return r < ' ' && !strings.ContainsRune("\t\n\v\f\r", r) }) {
		unmarshal = proto.Unmarshal
	}
	var c Config
	if err := unmarshal(data, &c); err != nil {
		return nil, fault.New(fault.ErrInvalid, "%s: this is no tfcompile configuration: %v", path, err)
	}
	f, err := check(&c)
	if err != nil {
		return nil, fault.New(err, "%s: %v", path, err)
	}
	return f, nil
}

func check(c *Config) (_ *File, err error) {
	defer fault.Catch(&err)
	f := new(File)
	if len(c.GetFetch()) == 0 {
		invalid("there must be at least one fetch")
	}
	for i, feed := range c.GetFeed() {
		f.Feeds = append(f.Feeds, entry("feed", i, feed.GetId(), feed.GetName(), feed.GetType(), feed.GetShape()))
	}
	for i, fetch := range c.GetFetch() {
		e := entry("fetch", i, fetch.GetId(), fetch.GetName(), fetch.GetType(), fetch.GetShape())
		e.AnyRank = e.AnyRank || fetch.GetShape() == nil
		f.Fetches = append(f.Fetches, e)
	}
	for i, v := range c.GetVariable() {
		e := entry("variable", i, &TensorID{NodeName: v.GetNodeName()}, v.GetName(), v.GetType(), v.GetShape())
		e.ReadOnly = v.GetReadonly()
		if e.IsOpen() {
			invalid("variable %q has an unknown dimension", e.Name)
		}
		f.Variables = append(f.Variables, e)
	}
	requireDistinct("feed", f.Feeds)
	requireDistinct("variable", f.Variables)
	return f, nil
}

func entry(kind string, position int, id *TensorID, alias string, dtype pb.DataType, shape *Shape) Entry {
	e := Entry{Port: model.Port{Name: id.GetNodeName()}, Node: id.GetNodeName(), Alias: alias}
	switch index := id.GetOutputIndex(); {
	case e.Node == "":
		invalid("%s %d has an empty node_name", kind, position)
	case index < 0:
		invalid("%s %q has the negative output_index %d", kind, e.Node, index)
	case index > 0:
		e.Name += ":" + strconv.FormatInt(index, 10)
	}
	if dtype != pb.DataType_DT_INVALID {
		e.DType = dtype.DType()
	}
	plain := &pb.Shape{UnknownRank: shape.GetUnknownRank()}
	for _, dim := range shape.GetDim() {
		plain.Dim, e.Dims = append(plain.Dim, &pb.Shape_Dim{Size: dim.GetSize()}), append(e.Dims, dim.GetName())
	}
	dims, rankKnown := plain.Dims()
	e.Shape, e.AnyRank = dims, !rankKnown
	if !e.IsOpen() {
		if err := array.Of(cmp.Or(e.DType, array.Bool), dims...).Check(); err != nil {
			invalid("%s %q: %v", kind, e.Name, err)
		}
	}
	return e
}

func requireDistinct(kind string, entries []Entry) {
	seen := map[string]bool{}
	for _, e := range entries {
		if seen[e.Name] {
			invalid("the %s %q is listed twice", kind, e.Name)
		}
		seen[e.Name] = true
	}
}

func invalid(format string, args ...any) { fault.Raise(fault.ErrInvalid, format, args...) }
