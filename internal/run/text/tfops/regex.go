package tfops

import (
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"

	"github.com/weft/weft/internal/run/text"
)

// TensorFlow's patterns are RE2's, which are also Go's.

func init() {
	text.Register[Match]("tf.RegexFullMatch")
	text.Register[Replace]("tf.RegexReplace")
}

func compile(pattern string) *regexp.Regexp {
	re, err := regexp.Compile(pattern)
	require(err == nil, "the pattern %.60q is not valid: %v", pattern, err)
	return re
}

// Match tells whether the whole of each string matches Pattern, or a second input if there is one.
type Match struct{ Pattern string }

// Kernel implements text.Op.
func (m Match) Kernel() (text.Kernel, error) {
	whole := func(pattern string) *regexp.Regexp { return compile(`\A(?:` + compile(pattern).String() + `)\z`) }
	fixed := whole(m.Pattern)
	return kernel(func(in arrays) arrays {
		if len(in) > 1 {
			return measures(in[0], whole(in[1].Strings[0]).MatchString)
		}
		return measures(in[0], fixed.MatchString)
	})
}

// Replace rewrites the first match in each string, or all. Two more inputs, if given, stand for Pattern and Rewrite.
type Replace struct {
	Pattern, Rewrite string
	All              bool
}

// Kernel implements text.Op.
func (r Replace) Kernel() (text.Kernel, error) {
	fixed := r.replacer()
	return kernel(func(in arrays) arrays {
		replace := fixed
		if len(in) > 1 {
			replace = Replace{in[1].Strings[0], in[2].Strings[0], r.All}.replacer()
		}
		return stringsLike(in[0], func(i int) string { return replace(in[0].Strings[i]) })
	})
}

var special = regexp.MustCompile(`(?s)\$|\\.?`)

func (r Replace) replacer() func(string) string {
	re := compile(r.Pattern)
	// RE2 writes a group as \1, and Go as ${1}.
	template := special.ReplaceAllStringFunc(r.Rewrite, func(s string) string {
		switch s {
		case "$":
			return "$$"
		case `\\`:
			return `\`
		}
		require(len(s) == 2 && int(s[1]-'0') <= min(re.NumSubexp(), 9), "%q in the rewrite is no group of the pattern %.60q", s, r.Pattern)
		return "${" + s[1:] + "}"
	})
	if class := asciiClass(r.Pattern); class != nil && r.All && !strings.Contains(r.Rewrite, `\`) {
		var pairs []string
		for _, member := range class {
			pairs = append(pairs, member, r.Rewrite)
		}
		return strings.NewReplacer(pairs...).Replace
	}
	if r.All {
		return func(s string) string { return re.ReplaceAllString(s, template) }
	}
	return func(s string) string {
		match := re.FindStringSubmatchIndex(s)
		if match == nil {
			return s
		}
		return s[:match[0]] + string(re.ExpandString(nil, template, s, match)) + s[match[1]:]
	}
}

// asciiClass lists the characters of a pattern that is one class within ASCII, such as punctuation, and is otherwise nil.
// Package regexp would try each position in turn, which is many times slower than a table.
func asciiClass(pattern string) (members []string) {
	parsed, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil || parsed.Op != syntax.OpCharClass || len(parsed.Rune) == 0 || slices.Max(parsed.Rune) > unicode.MaxASCII {
		return nil
	}
	for ends := range slices.Chunk(parsed.Rune, 2) {
		for r := ends[0]; r <= ends[1]; r++ {
			members = append(members, string(r))
		}
	}
	return members
}
