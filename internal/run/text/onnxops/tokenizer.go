package onnxops

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/run/text"
)

func init() { text.Register[Tokenizer]("onnx.Tokenizer") }

// Tokenizer is the op of com.microsoft. It gives the tokens of each string along a new last axis.
type Tokenizer struct {
	// Tokens is the pattern of a token. If it is empty, each of the Separators divides what those before it have left.
	// A single empty separator divides a string into its characters.
	Tokens     string
	Separators []string
	Shortest   int  // in characters
	Marks      bool // the characters for the start and the end of a text enclose each string's tokens
	Padding    string
}

// Kernel implements text.Op.
func (t Tokenizer) Kernel() (text.Kernel, error) {
	split, err := t.splitter()
	if err != nil {
		return nil, err
	}
	return func(in []*array.Array) ([]*array.Array, error) {
		rows, found := make([][]string, in[0].Len()), false
		for i, s := range in[0].Strings {
			if !utf8.ValidString(s) {
				return nil, invalid("string %d is not UTF-8: %.40q", i, s)
			}
			rows[i] = split(s)
			found = found || len(rows[i]) > 0
		}
		for i := 0; t.Marks && found && i < len(rows); i++ {
			rows[i] = slices.Concat([]string{"\x02"}, rows[i], []string{"\x03"})
		}
		return []*array.Array{padded(rows, in[0].Shape, t.Padding)}, nil
	}, nil
}

func (t Tokenizer) splitter() (func(string) []string, error) {
	if t.Tokens != "" {
		p, err := newSearch(t.Tokens)
		return func(s string) []string { return t.matches(p, s) }, err
	}
	if slices.Equal(t.Separators, []string{""}) {
		return func(s string) []string { return strings.Split(s, "") }, nil
	}
	separators := make([]search, len(t.Separators))
	for i, pattern := range t.Separators {
		var err error
		if separators[i], err = newSearch(pattern); err != nil {
			return nil, err
		}
	}
	return func(s string) []string {
		parts := []string{s}
		for _, p := range separators {
			var finer []string
			for _, part := range parts {
				finer = t.appendBetween(finer, p, part)
			}
			parts = finer
		}
		return parts
	}, nil
}

func (t Tokenizer) isLongEnough(token string) bool {
	return utf8.RuneCountInString(token) >= t.Shortest
}

func (t Tokenizer) matches(p search, s string) (tokens []string) {
	for start, end := p.from(s, 0); start >= 0; start, end = p.from(s, end) {
		if t.isLongEnough(s[start:end]) {
			tokens = append(tokens, s[start:end])
		} else {
			end = next(s, start)
		}
	}
	return tokens
}

func (t Tokenizer) appendBetween(tokens []string, p search, s string) []string {
	for at := 0; at < len(s); {
		start, end := p.from(s, at)
		if start < 0 {
			start, end = len(s), len(s)
		}
		if t.isLongEnough(s[at:start]) {
			tokens = append(tokens, s[at:start])
		}
		at = max(end, next(s, start))
	}
	return tokens
}

// next is the offset after the character at an offset, and past the end if there is none.
func next(s string, at int) int {
	_, size := utf8.DecodeRuneInString(s[at:])
	return at + max(size, 1)
}

// search finds a pattern from any offset. Package regexp cannot, and in a slice of the text ^ and \b would
// not see what comes before. So a later search starts one character early, with a pattern that consumes it.
type search struct{ first, later *regexp.Regexp }

func newSearch(pattern string) (p search, err error) {
	if p.first, err = compile(pattern); err == nil {
		p.later, err = compile("(?s:.)(?:" + pattern + ")")
	}
	return p, err
}

// from gives the span of the first match at or after an offset, or -1.
func (p search) from(s string, at int) (start, end int) {
	if at == 0 {
		if span := p.first.FindStringIndex(s); span != nil {
			return span[0], span[1]
		}
	} else if at < len(s) {
		_, back := utf8.DecodeLastRuneInString(s[:at])
		if span := p.later.FindStringIndex(s[at-back:]); span != nil {
			return next(s, at-back+span[0]), at - back + span[1]
		}
	}
	return -1, -1
}
