package format

import (
	"io"

	"google.golang.org/protobuf/encoding/protowire"
)

// Content is the bytes of a message or a file, as parts that are read only when they are written.
// A message starts with its length, so that must be known first, and a model may be larger than memory.
type Content struct {
	Size  int64
	parts []func(io.Writer) error
}

// Write writes all the parts.
func (c Content) Write(w io.Writer) error {
	for _, part := range c.parts {
		if err := part(w); err != nil {
			return err
		}
	}
	return nil
}

func single(size int64, write func(io.Writer) error) Content {
	return Content{size, []func(io.Writer) error{write}}
}

func text(s string) (c Content) {
	c.addBytes([]byte(s))
	return c
}

func (c *Content) add(more Content) {
	c.Size, c.parts = c.Size+more.Size, append(c.parts, more.parts...)
}

func (c *Content) addBytes(data []byte) {
	c.add(single(int64(len(data)), func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	}))
}

func (c *Content) addSection(file io.ReaderAt, start, end int64) {
	if start < end {
		c.add(single(end-start, func(w io.Writer) error { return copySection(w, file, start, end-start) }))
	}
}

func copySection(w io.Writer, file io.ReaderAt, start, size int64) error {
	_, err := io.CopyN(w, io.NewSectionReader(file, start, size), size)
	return err
}

func (c *Content) addField(number protowire.Number, body Content) {
	c.addBytes(protowire.AppendVarint(protowire.AppendTag(nil, number, protowire.BytesType), uint64(body.Size)))
	c.add(body)
}

func (c *Content) addInteger(number protowire.Number, x int64) {
	c.addBytes(protowire.AppendVarint(protowire.AppendTag(nil, number, protowire.VarintType), uint64(x)))
}

func (c *Content) addEntry(number protowire.Number, key, value string) {
	var entry Content
	entry.addField(1, text(key))
	entry.addField(2, text(value))
	c.addField(number, entry)
}
