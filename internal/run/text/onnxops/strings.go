package onnxops

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/run/text"
)

func init() {
	text.Register[Split]("onnx.StringSplit")
	text.Register[Normalizer]("onnx.StringNormalizer")
	text.Register[FullMatch]("onnx.RegexFullMatch")
}

// Split is StringSplit. It gives the parts of each string along a new last axis, and their number.
type Split struct {
	Delimiter string // or "" for runs of white space
	MostCuts  int    // or negative for any number
}

// Kernel implements text.Op.
func (s Split) Kernel() (text.Kernel, error) {
	return func(in []*array.Array) ([]*array.Array, error) {
		rows, counts := make([][]string, in[0].Len()), make([]int64, in[0].Len())
		for i, whole := range in[0].Strings {
			rows[i] = s.split(whole)
			counts[i] = int64(len(rows[i]))
		}
		return []*array.Array{padded(rows, in[0].Shape, ""), array.From(counts, in[0].Shape...)}, nil
	}, nil
}

func (s Split) split(whole string) (parts []string) {
	switch {
	case whole == "":
		return nil
	case s.Delimiter != "" && (s.MostCuts < 0 || s.MostCuts > len(whole)):
		return strings.Split(whole, s.Delimiter)
	case s.Delimiter != "":
		return strings.SplitN(whole, s.Delimiter, s.MostCuts+1)
	}
	for rest := strings.TrimSpace(whole); rest != ""; {
		end := strings.IndexFunc(rest, unicode.IsSpace)
		if end < 0 || len(parts) == s.MostCuts {
			end = len(rest)
		}
		parts, rest = append(parts, rest[:end]), strings.TrimSpace(rest[end:])
	}
	return parts
}

// padded gives a shape one more axis, for rows that are filled up to the longest.
func padded(rows [][]string, shape []int, fill string) *array.Array {
	width := 0
	for _, row := range rows {
		width = max(width, len(row))
	}
	a := array.NewSpelled(array.Of(array.String, append(slices.Clip(shape), width)...))
	for i, row := range rows {
		for k := copy(a.Strings[i*width:], row); k < width; k++ {
			a.Strings[i*width+k] = fill
		}
	}
	return a
}

// Normalizer is StringNormalizer. It drops stop words from the last axis, and changes the case of the rest.
// If it drops all, one empty string is left.
type Normalizer struct {
	StopWords     []string
	CaseSensitive bool
	Lower, Upper  bool
	ASCII         bool // no other letters have cases, as in the locale C
}

// Kernel implements text.Op.
func (n Normalizer) Kernel() (text.Kernel, error) {
	key, change := n.mapper(!n.CaseSensitive, false), n.mapper(n.Lower, n.Upper)
	stops := map[string]bool{}
	for _, word := range n.StopWords {
		stops[key(word)] = true
	}
	return func(in []*array.Array) ([]*array.Array, error) {
		kept, shape := make([]string, 0, in[0].Len()), slices.Clone(in[0].Shape)
		for _, s := range in[0].Strings {
			if len(stops) == 0 || !stops[key(s)] {
				kept = append(kept, change(s))
			}
		}
		if len(stops) > 0 && len(kept) == 0 {
			kept = []string{""}
		}
		shape[len(shape)-1] = len(kept)
		return []*array.Array{array.FromStrings(kept, shape...)}, nil
	}, nil
}

func (n Normalizer) mapper(lower, upper bool) func(string) string {
	to := unicode.LowerCase
	if upper {
		to = unicode.UpperCase
	} else if !lower {
		return func(s string) string { return s }
	}
	return func(s string) string {
		return strings.Map(func(r rune) rune {
			if n.ASCII && r > unicode.MaxASCII {
				return r
			}
			return unicode.To(to, r)
		}, s)
	}
}

// FullMatch is RegexFullMatch.
type FullMatch struct{ Pattern string }

// IsElementwise implements text.Elementwise.
func (FullMatch) IsElementwise() bool { return true }

// Kernel implements text.Op.
func (m FullMatch) Kernel() (text.Kernel, error) {
	pattern, err := compile(m.Pattern)
	if err != nil {
		return nil, err
	}
	return func(in []*array.Array) ([]*array.Array, error) {
		matches := make([]bool, in[0].Len())
		for i, s := range in[0].Strings {
			span := pattern.FindStringIndex(s)
			matches[i] = span != nil && span[1]-span[0] == len(s)
		}
		return []*array.Array{array.From(matches, in[0].Shape...)}, nil
	}, nil
}

// compile returns a pattern that finds the longest of the leftmost matches. ONNX's syntax is RE2's, and so is Go's.
func compile(pattern string) (*regexp.Regexp, error) {
	compiled, err := regexp.Compile(pattern)
	if err != nil {
		return nil, invalid("the pattern %q is not in RE2's syntax: %v", pattern, err)
	}
	compiled.Longest()
	return compiled, nil
}
