// Package table reads and writes CSV files that have a header.
//
// It never guesses. A file that could be read in two ways, as one with semicolons or decimal commas can, gets an error that names the cause.
package table

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/weft/weft/internal/base/pretty"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Table is the cells of a file. Each row has a cell for each name in the header.
type Table struct {
	Header []string
	Rows   []Row
}

// Row is one record, and the line on which it starts.
type Row struct {
	Line  int
	Cells []string
}

// Read reads UTF-8, or UTF-16 with a byte order mark.
func Read(r io.Reader) (*Table, error) {
	text, err := io.ReadAll(transform.NewReader(r, unicode.BOMOverride(encoding.UTF8Validator)))
	if errors.Is(err, encoding.ErrInvalidUTF8) {
		return nil, fmt.Errorf("line %d is not UTF-8 text: save the file as CSV in the encoding UTF-8", bytes.Count(text, []byte("\n"))+1)
	} else if err != nil {
		return nil, err
	}
	if err := checkForm(text); err != nil {
		return nil, err
	}
	rows, err := records(text)
	if err != nil {
		return nil, err
	}
	if len(rows) == 0 {
		return nil, errors.New("the file is empty, and has no header")
	}
	t := &Table{Header: rows[0].Cells, Rows: rows[1:]}
	for i, name := range t.Header {
		t.Header[i] = strings.TrimSpace(name)
	}
	for i, row := range t.Rows {
		if len(row.Cells) != len(t.Header) {
			return nil, t.uneven(row, i == 0)
		}
	}
	return t, nil
}

var quoted = regexp.MustCompile(`"[^"]*"`)

// checkForm refuses what would be read as one long cell or one long line.
func checkForm(text []byte) error {
	line, _, _ := bytes.Cut(bytes.TrimLeft(text, "\r\n"), []byte("\n"))
	header := quoted.ReplaceAllString(strings.TrimSpace(string(line)), "")
	switch {
	case strings.Contains(header, "\x00"):
		return errors.New("the file holds zero bytes, as UTF-16 with no byte order mark does: save it as CSV in the encoding UTF-8")
	case strings.Contains(header, "\r"):
		return errors.New("the lines end in a carriage return alone: save the file with the line endings of Windows or Unix")
	case strings.HasPrefix(header, "sep="):
		return fmt.Errorf("the first line, %q, names a separator: remove it, so that the header comes first, and separate the cells by commas", header)
	}
	for _, other := range [][2]string{{";", "semicolons"}, {"\t", "tabs"}, {"|", "bars (|)"}} {
		if strings.Count(header, other[0]) > strings.Count(header, ",") {
			return fmt.Errorf("the cells are separated by %s: save the file with commas as its separator, and with decimal points", other[1])
		}
	}
	return nil
}

// records leaves out blank lines. In a file of one column, though, one that stands between rows is an empty cell.
func records(text []byte) (rows []Row, _ error) {
	reader := csv.NewReader(bytes.NewReader(text))
	reader.FieldsPerRecord = -1
	next := 0 // the line after the last row
	for {
		start := reader.InputOffset()
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return rows, nil
		} else if err != nil {
			return nil, fmt.Errorf("%w: a cell that holds a quote must stand in quotes, from separator to separator, with that quote doubled", err)
		}
		if len(bytes.TrimSpace(text[start:reader.InputOffset()])) == 0 {
			continue
		}
		line, _ := reader.FieldPos(0)
		for ; len(rows) > 0 && len(rows[0].Cells) == 1 && next < line; next++ {
			rows = append(rows, Row{next, []string{""}})
		}
		rows, next = append(rows, Row{line, cells}), line+strings.Count(cells[0], "\n")+1
	}
}

// uneven explains a row whose length is not the header's.
func (t *Table) uneven(row Row, first bool) error {
	cause := "is it cut short, or a note below the table?"
	switch {
	case first && (len(t.Header) == 1 || len(row.Cells) > len(t.Header)) && !slices.ContainsFunc(row.Cells, IsNumber):
		cause = "the header must come first, so remove any title above it"
	case len(t.Header) == 1:
		cause = "remove any title above the header, write numbers with no decimal comma, and put text that holds a comma in quotes"
	case len(row.Cells) > len(t.Header):
		cause = "write numbers with a decimal point and no comma, and put text that holds a comma in quotes"
	}
	return fmt.Errorf("line %d has %s, but the header has %d: %s", row.Line, pretty.Count(len(row.Cells), "cell"), len(t.Header), cause)
}

// indexName is what pandas calls its index once it has read it back as a column.
var indexName = regexp.MustCompile(`^Unnamed: 0(\.\d+)?$`)

// DataColumns lists the columns, but not the index that pandas writes first, nor those that are wholly empty.
func (t *Table) DataColumns() (columns []int) {
	for i, name := range t.Header {
		filled := func(row Row) bool { return strings.TrimSpace(row.Cells[i]) != "" }
		if !indexName.MatchString(name) && (name != "" || i > 0 && slices.ContainsFunc(t.Rows, filled)) {
			columns = append(columns, i)
		}
	}
	return columns
}
