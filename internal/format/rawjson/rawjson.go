// Package rawjson keeps the bytes of names in JSON, where encoding/json would put U+FFFD
// for those that are not UTF-8. Such a byte is written as the lone surrogate from \udc80
// to \udcff that Python's surrogateescape gives it.
package rawjson

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"unicode/utf8"
)

// String is a name.
type String string

// MarshalJSON implements [json.Marshaler].
func (s String) MarshalJSON() ([]byte, error) {
	text, start := []byte{'"'}, 0
	addUpTo := func(end int) {
		quoted, _ := json.Marshal(string(s[start:end])) // A string cannot fail.
		text, start = append(text, quoted[1:len(quoted)-1]...), end+1
	}
	for i, r := range s {
		if _, size := utf8.DecodeRuneInString(string(s[i:])); r == utf8.RuneError && size == 1 {
			addUpTo(i)
			text = fmt.Appendf(text, `\udc%02x`, s[i])
		}
	}
	addUpTo(len(s))
	return append(text, '"'), nil
}

// escape matches a pair of surrogates, a byte, whose digits it captures, or another escape.
var escape = regexp.MustCompile(`(?i)\\ud[89ab]..\\u....|\\udc([89a-f].)|\\.`)

// UnmarshalJSON implements [json.Unmarshaler].
func (s *String) UnmarshalJSON(text []byte) error {
	var name, part string
	opening, start := "", 0
	for _, m := range escape.FindAllSubmatchIndex(text, -1) {
		if m[2] < 0 {
			continue
		}
		if err := json.Unmarshal([]byte(opening+string(text[start:m[0]])+`"`), &part); err != nil {
			return err
		}
		b, _ := strconv.ParseUint(string(text[m[2]:m[3]]), 16, 8) // The decoder has checked the digits.
		name, opening, start = name+part+string([]byte{byte(b)}), `"`, m[1]
	}
	err := json.Unmarshal([]byte(opening+string(text[start:])), &part)
	*s = String(name + part)
	return err
}

// Strings is a list of names.
type Strings []string

// MarshalJSON implements [json.Marshaler].
func (s Strings) MarshalJSON() ([]byte, error) { return json.Marshal(convert[String](s)) }

// UnmarshalJSON implements [json.Unmarshaler].
func (s *Strings) UnmarshalJSON(text []byte) error {
	var names []String
	err := json.Unmarshal(text, &names)
	*s = convert[string](names)
	return err
}

func convert[To, From ~string](from []From) []To {
	to := make([]To, len(from))
	for i, name := range from {
		to[i] = To(name)
	}
	return to
}
