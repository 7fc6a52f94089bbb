package format

import (
	"io"
	"maps"
	"runtime"
	"slices"
	"strconv"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/ir/mlir/syntax"
)

// messageKind is a kind of message that may hold tensors, at some depth.
type messageKind uint8

const (
	modelMessage messageKind = iota + 1
	trainingMessage
	functionMessage
	mainGraphMessage
	graphMessage
	nodeMessage
	attributeMessage
	sparseMessage
	tensorMessage
)

// The fields of a graph that hold its initializers.
const denseField, sparseField = 5, 15

// holders gives the fields that lead to tensors. All others are copied unread.
var holders = map[messageKind]map[protowire.Number]messageKind{
	modelMessage:     {7: mainGraphMessage, 20: trainingMessage, 25: functionMessage},
	trainingMessage:  {1: graphMessage, 2: graphMessage},
	functionMessage:  {7: nodeMessage, 11: attributeMessage},
	mainGraphMessage: {1: nodeMessage, denseField: tensorMessage, sparseField: sparseMessage},
	graphMessage:     {1: nodeMessage, denseField: tensorMessage, sparseField: sparseMessage},
	nodeMessage:      {5: attributeMessage},
	attributeMessage: {5: tensorMessage, 10: tensorMessage, 6: graphMessage, 11: graphMessage, 22: sparseMessage, 23: sparseMessage},
	sparseMessage:    {1: tensorMessage, 2: tensorMessage},
}

// The fields of a tensor that hold its elements, or say where they are.
var elementFields = []protowire.Number{4, 5, 7, 9, 10, 11, 13, 14}

// Copier copies a model with other elements for some initializers of its main graph.
// It walks the file's fields, so what weft does not read is kept too.
type Copier struct {
	whole   span
	open    func(path string) (File, error)
	weights map[string]*array.Array

	// The rest belongs to the latest Plan.
	loader   *loader
	dataName string
	data     Content
	offsets  map[externalPart]int64 // in data, so that tied weights stay tied
}

type externalPart struct {
	file *dataFile
	placement
}

// NewCopier checks that the weights suit the model in file. open is that of ReadTensors. It raises faults.
func NewCopier(file File, open func(path string) (File, error), weights map[string]*array.Array) *Copier {
	m, err := Parse(file, file.Size)
	if err != nil {
		panic(err)
	}
	missing := maps.Clone(weights)
	for _, t := range m.Graph.Initializers {
		if a := weights[t.Name]; a != nil {
			t.requireReplaceable(a.Type)
			delete(missing, t.Name)
		}
	}
	if len(missing) > 0 {
		fault.Raise(fault.ErrInvalid, "the model's main graph has no initializer %q, and only those can be replaced: "+
			"a weight in a Constant node, a subgraph or a function cannot", slices.Sorted(maps.Keys(missing))[0])
	}
	return &Copier{whole: span{reader: &reader{file: file, size: file.Size}, end: file.Size}, open: open, weights: weights, loader: &loader{}}
}

func (t *Tensor) requireReplaceable(by array.Type) {
	if dtype, supported := t.Element.DType(); !supported || dtype == array.String {
		fault.Raise(fault.ErrUnsupported, "the initializer %q has the element type %v, and cannot be replaced", t.Name, t.Element)
	}
	if stored := t.arrayType(); !stored.Equal(by) {
		fault.Raise(fault.ErrInvalid, "the initializer %q is %v in the model, not %v", t.Name, stored, by)
	}
}

// Plan lays out the copy, which refers to none of the original's files. If dataName is "", the model holds all its elements.
// Otherwise the new weights and the original's external data go in a file of that name. It raises faults.
func (c *Copier) Plan(dataName string) (model, data Content) {
	c.Close()
	c.loader = &loader{open: c.open, files: map[string]*dataFile{}}
	c.dataName, c.data, c.offsets = dataName, Content{}, map[externalPart]int64{}
	model = c.message(modelMessage, c.whole)
	return model, c.data
}

// Close closes the original's files of external data.
func (c *Copier) Close() {
	c.loader.close()
	c.loader.files = nil
}

func (c *Copier) message(kind messageKind, s span) (out Content) {
	copied := s.at
	rest := s.at
	for number, f := range s.fields() {
		if number, body := c.changed(kind, number, f); body.Size > 0 {
			out.addSection(s.file, copied, rest)
			out.addField(number, body)
			copied = f.end
		}
		rest = f.end
	}
	if copied > s.at || kind == modelMessage {
		out.addSection(s.file, copied, s.end)
	}
	return out
}

// changed gives what replaces a field of a message. That is empty if the field stays as it is.
func (c *Copier) changed(kind messageKind, number protowire.Number, f field) (protowire.Number, Content) {
	switch inner := holders[kind][number]; inner {
	case 0:
		return number, Content{}
	case tensorMessage:
		t := parseTensor(f.message())
		if a := c.weights[t.Name]; a != nil && kind == mainGraphMessage {
			return number, c.withElements(t.header(), elementsOf(a), nil)
		}
		if t.external != nil {
			return number, c.external(t)
		}
		return number, Content{}
	case sparseMessage:
		t := parseSparse(f.message())
		if a := c.weights[t.Name]; a != nil && kind == mainGraphMessage {
			return denseField, c.withElements(t.denseHeader(), elementsOf(a), nil)
		}
		fallthrough
	default:
		return number, c.message(inner, f.message())
	}
}

// header is a tensor without its elements.
func (t *Tensor) header() (out Content) {
	start := t.message.at
	for number, f := range t.message.fields() {
		if !slices.Contains(elementFields, number) {
			out.addSection(t.message.file, start, f.end)
		}
		start = f.end
	}
	return out
}

// denseHeader is the header of the dense tensor that replaces a sparse one.
func (t *Tensor) denseHeader() (out Content) {
	for _, dim := range t.dims {
		out.addInteger(1, dim)
	}
	out.addInteger(2, int64(t.Element))
	out.addField(8, text(t.Name))
	return out
}

func elementsOf(a *array.Array) Content {
	if syntax.BigEndian {
		a = a.Clone()
		syntax.SwapIfBigEndian(a)
	}
	return single(int64(len(a.Data)), func(w io.Writer) error {
		defer runtime.KeepAlive(a) // it may be stored
		_, err := w.Write(a.Data)
		return err
	})
}

func (c *Copier) external(t *Tensor) Content {
	if dtype := elements[t.Element].dtype; dtype == 0 || dtype == array.String {
		fault.Raise(fault.ErrUnsupported, "tensor %q has external data of the element type %v, which cannot be copied", t.Name, t.Element)
	}
	l := c.loader
	f, at := l.locate(t, t.storedType())
	part := externalPart{f, at}
	if _, seen := c.offsets[part]; !seen {
		f.count(t, at.size)
		c.offsets[part] = unplaced
	}
	return c.withElements(t.header(), single(at.size, func(w io.Writer) (err error) {
		defer fault.Catch(&err)
		return copySection(w, l.file(t), at.offset, at.size) // the loader may have closed the file since
	}), &part)
}

const (
	unplaced = -1
	// leastExternal is the size in bytes below which elements stay in the model, where tools that infer shapes look for them.
	leastExternal = 1024
	// dataAlignment lets a reader map each tensor.
	dataAlignment = 4096
)

// withElements completes a tensor. from says where the original has the elements, unless they are new.
func (c *Copier) withElements(tensor, elements Content, from *externalPart) Content {
	if c.dataName == "" || elements.Size < leastExternal {
		tensor.addField(9, elements)
		return tensor
	}
	offset := int64(unplaced)
	if from != nil {
		offset = c.offsets[*from]
	}
	if offset == unplaced {
		offset = (c.data.Size + dataAlignment - 1) / dataAlignment * dataAlignment
		c.data.addBytes(make([]byte, offset-c.data.Size))
		c.data.add(elements)
	}
	if from != nil {
		c.offsets[*from] = offset
	}
	tensor.addEntry(13, "location", c.dataName)
	tensor.addEntry(13, "offset", strconv.FormatInt(offset, 10))
	tensor.addEntry(13, "length", strconv.FormatInt(elements.Size, 10))
	tensor.addInteger(14, 1)
	return tensor
}
