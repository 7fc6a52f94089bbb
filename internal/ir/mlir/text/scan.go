package text

import (
	"encoding/hex"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/base/limit"
)

// scanner reads tokens on demand, since MLIR's depend on the context. It always
// rests at the start of a token, and a copy of it is a place to go back to.
type scanner struct {
	file, src       string
	at              int
	line, lineStart int
	depth           int
}

func (s *scanner) pos() fault.Pos {
	return fault.Pos{File: s.file, Line: s.line, Column: s.at - s.lineStart + 1}
}

func (s *scanner) done() bool { return s.at >= len(s.src) }

// peek returns the next byte, or 0 at the end.
func (s *scanner) peek() byte {
	if s.done() {
		return 0
	}
	return s.src[s.at]
}

func (s *scanner) sees(token string) bool { return strings.HasPrefix(s.src[s.at:], token) }

// advance passes n bytes that hold no line break, and then spaces and comments.
func (s *scanner) advance(n int) {
	for s.at += n; !s.done(); s.at++ {
		switch s.src[s.at] {
		case '\n':
			s.line, s.lineStart = s.line+1, s.at+1
		case ' ', '\t', '\r':
		case '/':
			if !s.sees("//") {
				return
			}
			comment, _, _ := strings.Cut(s.src[s.at:], "\n")
			s.at += len(comment) - 1
		default:
			return
		}
	}
}

func (s *scanner) accept(token string) bool {
	if !s.sees(token) {
		return false
	}
	s.advance(len(token))
	return true
}

func (s *scanner) expect(token string) {
	if !s.accept(token) {
		s.expected(strconv.Quote(token))
	}
}

func (s *scanner) expected(what string) {
	if s.done() {
		fault.Raise(fault.ErrInvalid, "expected %s, but the file ends", what)
	}
	found := s.src[s.at : s.at+min(max(s.span(1, isWord), 1), 40)]
	fault.Raise(fault.ErrInvalid, "expected %s, found %q", what, found)
}

func failAt(pos fault.Pos, format string, args ...any) {
	err := fault.New(fault.ErrInvalid, format, args...)
	err.Pos = pos
	panic(err)
}

// enter and leave bracket whatever recurses.
func (s *scanner) enter() {
	s.depth++
	if s.depth > limit.Nesting {
		fault.Raise(fault.ErrLimit, "nesting is deeper than %d", limit.Nesting)
	}
}

func (s *scanner) leave() { s.depth-- }

func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' || c == '_' }
func isWord(c byte) bool   { return isLetter(c) || isDigit(c) || c == '.' || c == '$' }
func isName(c byte) bool   { return isWord(c) || c == '-' }

// span extends the next n bytes over all that belong to a class.
func (s *scanner) span(n int, class func(byte) bool) int {
	for s.at+n < len(s.src) && class(s.src[s.at+n]) {
		n++
	}
	return n
}

func (s *scanner) take(n int) string {
	token := s.src[s.at : s.at+n]
	s.advance(n)
	return token
}

// peekWord returns the next bare identifier, if that is what comes.
func (s *scanner) peekWord() string {
	if !isLetter(s.peek()) {
		return ""
	}
	return s.src[s.at : s.at+s.span(1, isWord)]
}

func (s *scanner) word() string {
	word := s.peekWord()
	if word == "" {
		s.expected("a name")
	}
	return s.take(len(word))
}

func (s *scanner) acceptWord(word string) bool { return s.peekWord() == word && s.accept(word) }

func (s *scanner) expectWord(word string) {
	if !s.acceptWord(word) {
		s.expected(strconv.Quote(word))
	}
}

// name reads an identifier with its sigil, such as %x or #loc3.
func (s *scanner) name(sigil byte) string {
	if s.peek() != sigil || s.span(1, isName) == 1 {
		s.expected("a name that starts with " + string(sigil))
	}
	return s.take(s.span(1, isName))
}

// key reads a name that may be in quotes.
func (s *scanner) key() string {
	if s.peek() == '"' {
		return s.quoted()
	}
	return s.word()
}

func (s *scanner) symbol() string {
	s.expect("@")
	return s.key()
}

func (s *scanner) quoted() string {
	s.require('"', "a string")
	rest := s.src[s.at+1:]
	if end := strings.IndexByte(rest, '"'); end >= 0 && !strings.Contains(rest[:end], `\`) && !strings.Contains(rest[:end], "\n") {
		s.advance(end + 2)
		return rest[:end]
	}
	var text []byte
	for i := 0; i < len(rest) && rest[i] != '\n'; i++ {
		switch {
		case rest[i] == '"':
			s.advance(i + 2)
			return string(text)
		case rest[i] != '\\' || i+2 >= len(rest):
			text = append(text, rest[i])
		case strings.IndexByte(`"\nt`, rest[i+1]) >= 0:
			text = append(text, "\"\\\n\t"[strings.IndexByte(`"\nt`, rest[i+1])])
			i++
		default:
			var err error
			if text, err = hex.AppendDecode(text, []byte(rest[i+1:i+3])); err != nil {
				failAt(s.pos(), "a string has the unknown escape %q", rest[i:i+3])
			}
			i += 2
		}
	}
	failAt(s.pos(), "a string does not end on its line")
	return ""
}

func (s *scanner) require(c byte, what string) {
	if s.peek() != c {
		s.expected(what)
	}
}

// number reads an integer or floating-point literal.
func (s *scanner) number() string {
	if !isDigit(s.peek()) && s.peek() != '-' {
		s.expected("a number")
	}
	n := s.span(1, isWord)
	if token := s.src[s.at : s.at+n]; token[n-1]|0x20 == 'e' && !strings.Contains(token, "x") && s.at+n < len(s.src) {
		if sign := s.src[s.at+n]; sign == '+' || sign == '-' {
			n = s.span(n+1, isDigit)
		}
	}
	return s.take(n)
}

func (s *scanner) integer() int64 {
	pos, token := s.pos(), s.number()
	x, err := strconv.ParseInt(token, 10, 64)
	if err != nil {
		failAt(pos, "expected an integer, found %q", token)
	}
	return x
}

// list reads items between brackets, with commas between them.
func (s *scanner) list(opening, closing string, item func()) {
	s.expect(opening)
	if s.accept(closing) {
		return
	}
	for item(); s.accept(","); {
		item()
	}
	s.expect(closing)
}

// skip passes one token or, from an opening bracket, everything up to its match.
func (s *scanner) skip() {
	for open := 0; ; {
		switch c := s.peek(); {
		case s.done():
			s.expected("a closing bracket")
		case c == '"':
			s.quoted()
		case s.accept("->"):
		case strings.IndexByte("([{<", c) >= 0:
			open++
			s.advance(1)
		case strings.IndexByte(")]}>", c) >= 0:
			open--
			if open < 0 {
				s.expected("no closing bracket")
			}
			s.advance(1)
		default:
			s.advance(s.span(1, isWord))
		}
		if open == 0 {
			return
		}
	}
}

// skipLocation passes a trailing loc(...), if there is one.
func (s *scanner) skipLocation() {
	if s.acceptWord("loc") {
		s.require('(', `"("`)
		s.skip()
	}
}
