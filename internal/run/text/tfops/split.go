package tfops

import (
	"slices"
	"strings"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/run/text"
)

func init() {
	text.Register[SplitAtBytes]("tf.StringSplit")
	text.Register[Split]("tf.StringSplitV2")
	text.Register[NGrams]("tf.StringNGrams")
}

// splitting takes a vector of strings and a separator, and gives their parts as Sparse does.
func splitting(add func(parts []string, s, separator string) []string) (text.Kernel, error) {
	return kernel(func(in arrays) arrays {
		var parts []string
		splits := Splits{0}
		for _, s := range in[0].Strings {
			parts = add(parts, s, in[1].Strings[0])
			splits = append(splits, len(parts))
		}
		return Sparse(array.FromStrings(parts, len(parts)), splits)
	})
}

// SplitAtBytes splits at any byte of the separator. An empty one splits into bytes.
type SplitAtBytes struct{ SkipEmpty bool }

// Kernel implements text.Op.
func (b SplitAtBytes) Kernel() (text.Kernel, error) {
	return splitting(func(parts []string, s, separators string) []string {
		if s == "" || separators == "" {
			for i := range len(s) {
				parts = append(parts, s[i:i+1])
			}
			return parts
		}
		for start, i := 0, 0; i <= len(s); i++ {
			if i < len(s) && strings.IndexByte(separators, s[i]) < 0 {
				continue
			}
			if i > start || !b.SkipEmpty {
				parts = append(parts, s[start:i])
			}
			start = i + 1
		}
		return parts
	})
}

// Split splits at the separator, at most Most times unless that is negative. An empty one stands for runs of white space.
type Split struct{ Most int }

// Kernel implements text.Op.
func (p Split) Kernel() (text.Kernel, error) {
	return splitting(func(parts []string, s, separator string) []string {
		if separator != "" || p.Most == 0 {
			count := -1
			if p.Most >= 0 {
				count = min(p.Most, len(s)) + 1
			}
			if count == 1 {
				return append(parts, s)
			}
			return append(parts, strings.SplitN(s, separator, count)...)
		}
		s = strings.TrimLeft(s, spaces)
		for made := 1; s != ""; made++ {
			end := strings.IndexAny(s, spaces)
			if end < 0 {
				end = len(s)
			}
			parts, s = append(parts, s[:end]), strings.TrimLeft(s[end:], spaces)
			if made == p.Most {
				return append(parts, s)
			}
		}
		return parts
	})
}

// NGrams takes the values and the splits of ragged tokens, and gives those of their n-grams.
type NGrams struct {
	Widths                 []int
	Separator, Left, Right string
	// Padding is the most copies of Left and Right around a row. A negative one is as many as the width allows.
	Padding int
	// KeepShort makes one n-gram of a row that is too short for any.
	KeepShort bool
}

// Kernel implements text.Op.
func (g NGrams) Kernel() (text.Kernel, error) {
	const widest = 1 << 12
	if slices.ContainsFunc(g.Widths, func(width int) bool { return width < 1 || width > widest }) || g.Padding > widest {
		return nil, fault.New(fault.ErrInvalid, "the widths %v and the padding %d must be from 1 to %d", g.Widths, g.Padding, widest)
	}
	return kernel(func(in arrays) arrays {
		tokens, rows := in[0].Strings, splitsOf(in[1], in[0].Len())
		var grams []string
		splits := make(Splits, len(rows))
		for i := 0; i < rows.Rows() && len(tokens) > 0; i++ { // Without any token, TensorFlow does not even pad.
			row := tokens[rows[i]:rows[i+1]]
			for _, width := range g.Widths {
				grams = g.add(grams, row, width)
			}
			if g.KeepShort && len(row) > 0 && len(grams) == splits[i] {
				grams = g.add(grams, row, len(row)+2*max(g.Padding, 0))
			}
			splits[i+1] = len(grams)
		}
		return arrays{array.FromStrings(grams, len(grams)), splits.Array(in[1].DType)}
	})
}

func (g NGrams) add(grams, row []string, width int) []string {
	padding := width - 1
	if g.Padding >= 0 {
		padding = min(padding, g.Padding)
	}
	if padding > 0 {
		row = slices.Concat(slices.Repeat([]string{g.Left}, padding), row, slices.Repeat([]string{g.Right}, padding))
	}
	for ; len(row) >= width; row = row[1:] {
		grams = append(grams, strings.Join(row[:width], g.Separator))
	}
	requireMade(int64(len(grams)))
	return grams
}
