package tfops

import (
	"bufio"
	"encoding/csv"
	"strings"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/run/text"
)

func init() { text.Register[CSV]("tf.DecodeCSV") }

// CSV takes records, and a default for each column that it gives. A column whose default is empty is required.
type CSV struct {
	Separator rune
	Quotes    bool
	Missing   string // which stands for the default, as an empty field does
	Columns   []int  // If there are none, it gives all.
}

// Kernel implements text.Op.
func (c CSV) Kernel() (text.Kernel, error) {
	return kernel(func(in arrays) (out arrays) {
		records, defaults := in[0], in[1:]
		for _, d := range defaults {
			out = append(out, array.NewSpelled(array.Of(d.DType, records.Shape...)))
		}
		buffer := bufio.NewReader(nil)
		for i, record := range records.Strings {
			fields := c.fields(buffer, record)
			require(len(fields) == len(out), "record %d has %d fields, not %d", i, len(fields), len(out))
			for k, field := range fields {
				switch {
				case field == "" || field == c.Missing:
					require(defaults[k].Len() > 0, "record %d lacks field %d, which has no default", i, k)
					out[k].CopyElement(i, defaults[k], 0)
				case out[k].DType == array.String:
					out[k].Strings[i] = field
				default:
					SetNumber(out[k], i, field)
				}
			}
		}
		return out
	})
}

func (c CSV) fields(buffer *bufio.Reader, record string) (fields []string) {
	if c.Quotes {
		buffer.Reset(strings.NewReader(record))
		reader := csv.NewReader(buffer)
		reader.Comma = c.Separator
		var err error
		fields, err = reader.Read()
		require(err == nil, "the record %.60q is malformed: %v", record, err)
	} else {
		fields = strings.Split(record, string(c.Separator))
	}
	if len(c.Columns) == 0 {
		return fields
	}
	var chosen []string
	for _, column := range c.Columns {
		require(0 <= column && column < len(fields), "the record %.60q has no column %d", record, column)
		chosen = append(chosen, fields[column])
	}
	return chosen
}
