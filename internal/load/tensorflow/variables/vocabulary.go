package variables

import (
	"strings"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/load/dataflow"
	"github.com/weft/weft/internal/load/tensorflow/node"
	"github.com/weft/weft/internal/run/text/tfops"
)

// These stand in place of the number of a column.
const (
	lineNumber = -1
	wholeLine  = -2
)

// vocabulary is the layout of a text file with an entry on each line.
type vocabulary struct {
	size      int // negative for all lines
	delimiter string
	offset    int64 // which is added to line numbers
}

// FillFromFile is the rule that fills a table from a text file, which read gives by its name.
func FillFromFile(read func(name string) string) node.Rule {
	return func(n *node.Node) dataflow.Lowering {
		v := vocabulary{size: n.Int("vocab_size"), delimiter: n.Text("delimiter"), offset: n.Int64("offset")}
		keyColumn, valueColumn := n.Int("key_index"), n.Int("value_index")
		return func(c *dataflow.Context) {
			t, name := table(c), c.Concrete(c.In(1)).Strings
			if len(name) != 1 {
				c.Invalid("it needs the name of one file")
			}
			lines := v.lines(name[0], read(name[0]))
			t.fill(c, c.Constant(v.column(lines, keyColumn, t.Key)), c.Constant(v.column(lines, valueColumn, t.Value.DType)))
		}
	}
}

func (v vocabulary) lines(name, content string) (lines []string) {
	for line := range strings.Lines(strings.ReplaceAll(content, "\r", "")) {
		if len(lines) == v.size {
			break
		}
		if lines = append(lines, strings.TrimSuffix(line, "\n")); line == "\n" {
			fault.Raise(fault.ErrInvalid, "line %d of %q is empty", len(lines), name)
		}
	}
	if len(lines) < v.size {
		fault.Raise(fault.ErrInvalid, "%q has %d lines, but the table needs %d", name, len(lines), v.size)
	}
	return lines
}

func (v vocabulary) column(lines []string, index int, dtype array.DType) *array.Array {
	if index < wholeLine || index == lineNumber && dtype != array.Int64 {
		fault.Raise(fault.ErrInvalid, "the column %d cannot give %v", index, dtype)
	}
	column := array.NewSpelled(array.Of(dtype, len(lines)))
	for i, field := range lines {
		if index >= 0 {
			fields := strings.Split(field, v.delimiter)
			if index >= len(fields) {
				fault.Raise(fault.ErrInvalid, "line %d of the vocabulary has %d columns, and no column %d", i+1, len(fields), index)
			}
			field = fields[index]
		}
		switch {
		case index == lineNumber:
			column.SetBits(i, uint64(int64(i)+v.offset))
		case dtype == array.String:
			column.Strings[i] = field
		default:
			tfops.SetNumber(column, i, field)
		}
	}
	return column
}
