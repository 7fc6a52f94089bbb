package tensorflow

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"sync/atomic"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/pretty"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/load/dataflow"
	"github.com/weft/weft/internal/load/tensorflow/node"
	"github.com/weft/weft/internal/load/tensorflow/pb"
)

// message is text with tensors in it, as a format with a %v for each.
type message struct {
	format  string
	tensors []*ir.Value
}

// formatted is the Tag of a Tuple that holds a message's tensors. It is the format.
type formatted string

// omitted stands for what a message does not show.
const omitted = "…"

func quoteFormat(text string) string { return strings.ReplaceAll(text, "%", "%%") }

func (m *message) add(c *dataflow.Context, v dataflow.Value) {
	switch v := v.(type) {
	case *ir.Value:
		if v.DType != array.String {
			m.format, m.tensors = m.format+"%v", append(m.tensors, v)
		} else if known := c.Known(v); known != nil {
			m.format += quoteFormat(strings.Join(known.Strings, " "))
		} else {
			m.format += omitted
		}
	case dataflow.Tuple:
		if format, ok := v.Tag.(formatted); ok {
			m.format, m.tensors = m.format+string(format), append(m.tensors, dataflow.Tensors(v.Items)...)
		}
	}
}

func messageOf(c *dataflow.Context, start string, parts []dataflow.Value) *message {
	m := &message{format: quoteFormat(start)}
	for i, part := range parts {
		if i > 0 {
			m.format += " "
		}
		m.add(c, part)
	}
	return m
}

// noteStrings marks those of v's outputs that are strings as made by the program.
func (v *vertex) noteStrings(out []value) []value {
	for i := range out {
		out[i].made = v.OutputType(i) == pb.DataType_DT_STRING
	}
	return out
}

// showable leaves out of a message what only unsupported ops or those on strings could tell, so that those are not needed.
func (s *scope) showable(parts []value) []value {
	parts = s.tensors(parts)
	for i, x := range parts {
		if x.refused || x.made {
			parts[i] = s.static(dataflow.Tuple{Tag: formatted(omitted)})
		}
	}
	return parts
}

func (s *scope) assert(v *vertex, in []value) []value {
	return s.add(v, dataflow.Node{Effect: true, Open: dataflow.AllOpen, Lower: func(c *dataflow.Context) {
		m := messageOf(c, "assertion failed: ", c.Values()[1:])
		c.Check(c.Reshape(c.In(0)), m.format, dataflow.Values(m.tensors)...)
	}}, append(s.tensors(in[:1]), s.showable(in[1:])...))
}

func checkNumerics(n *node.Node) dataflow.Lowering {
	text := n.Text("message")
	return func(c *dataflow.Context) {
		c.Check(c.Apply(ir.IsFinite, c.In(0)), "%s: the tensor has NaN or Inf values", text)
		c.Return(c.In(0))
	}
}

func (s *scope) format(v *vertex, in []value) []value {
	pieces := strings.Split(v.Text("template"), v.Text("placeholder"))
	if len(pieces) != len(in)+1 {
		v.fail("its template has %d places for %d inputs", len(pieces)-1, len(in))
	}
	return s.add(v, dataflow.Node{Outputs: 1, Open: dataflow.AllOpen, Lower: func(c *dataflow.Context) {
		m := &message{format: quoteFormat(pieces[0])}
		for i, part := range c.Values() {
			m.add(c, part)
			m.format += quoteFormat(pieces[i+1])
		}
		c.ReturnValues(dataflow.Tuple{Tag: formatted(m.format), Items: dataflow.Values(m.tensors)})
	}}, s.showable(in))
}

func (s *scope) print(v *vertex, in []value) []value {
	start, end, out := "", "\n", in[:v.outputs]
	stream, most := func() io.Writer { return os.Stderr }, int64(-1)
	if v.GetOp() == "Print" {
		start, most = v.Text("message"), v.Int64("first_n")
	} else if end = v.Text("end"); v.Choice("output_stream", "stdout", "stderr", "log(info)", "log(warning)", "log(error)") == "stdout" {
		stream = func() io.Writer { return os.Stdout }
	}
	var printed atomic.Int64
	s.add(v, dataflow.Node{Effect: true, Lower: func(c *dataflow.Context) {
		m := messageOf(c, start, c.Values())
		format := m.format + quoteFormat(end)
		c.Emit(ir.HostCall, &ir.Host{Name: "Print", Role: ir.RolePrint, Run: func(_ context.Context, args, _ []*array.Array) error {
			if most >= 0 && printed.Add(1) > most {
				return nil
			}
			shown := make([]any, len(args))
			for i, a := range args {
				shown[i] = pretty.Array(a, "%v")
			}
			_, err := fmt.Fprintf(stream(), format, shown...)
			return err
		}}, m.tensors)
	}}, s.showable(in[v.outputs:]))
	return out
}
