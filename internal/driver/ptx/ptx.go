// Package ptx stores the PTX of a source so that one kernel can be taken out of
// it. The driver compiles all of the text that it is given, and a program uses
// few of a source's kernels.
//
// The packed form is Zstandard over one module for each target, from the oldest
// target on. In a module the declarations and functions come before the kernels,
// and the registers have relative numbers.
package ptx

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/klauspost/compress/zstd"
)

// Version is the line that starts every module. A driver refuses an ISA that is
// newer than itself, so this is that of the oldest driver that the library accepts.
const Version = ".version 8.4\n"

const entry = ".visible .entry "

// Module is the PTX of a source for one target.
type Module struct {
	Target int    // ten times the compute capability
	text   string // with relative numbers
}

// Text returns the whole of m, which an assembler accepts.
func (m Module) Text() string { return absolute(m.text) }

// Arrange makes a module of what nvcc wrote. It replaces the version, and it is
// for an assembler to tell whether the instructions are that old.
func Arrange(compiled string) (Module, error) {
	var shared, kernels strings.Builder
	shared.WriteString(Version)
	to, depth := &shared, 0
	for line := range strings.Lines(compiled) {
		line, _, _ = strings.Cut(line, "//")
		if line = strings.TrimSpace(line); line == "" || strings.HasPrefix(line, ".version ") {
			continue
		}
		if strings.HasPrefix(line, entry) {
			to = &kernels
		}
		to.WriteString(line + "\n")
		if depth += strings.Count(line, "{") - strings.Count(line, "}"); depth == 0 && line == "}" {
			to = &shared
		}
	}
	text := shared.String() + kernels.String()
	m, err := parse(relative(text))
	if err == nil && m.Text() != text {
		return m, errors.New("the PTX has a register whose number cannot be made relative")
	}
	return m, err
}

func parse(text string) (Module, error) {
	m := Module{text: text}
	if _, err := fmt.Sscanf(text, Version+".target sm_%d", &m.Target); err != nil {
		return m, fmt.Errorf("the PTX starts with %.40q: %w", text, err)
	}
	return m, nil
}

// Kernel returns a module's text with only the named kernel and what that needs, if it has one.
func (m Module) Kernel(name string) (text string, ok bool) {
	kernel, ok := m.Entry(name)
	return m.Header() + m.Declarations(kernel) + kernel, ok
}

// Entry returns the text of the named kernel alone, if m has one.
func (m Module) Entry(name string) (text string, ok bool) {
	start := entry + name + "("
	_, rest, ok := strings.Cut(m.text, start)
	body, _, _ := strings.Cut(rest, entry)
	return absolute(start + body), ok
}

var (
	header   = regexp.MustCompile(`^(\.(version|target|address_size) .*\n)*`)
	declared = regexp.MustCompile(`^[^;{]*?\.func\s*(?:\([^)]*\))?\s*([\w$]+)|^[^;{=]*?([\w$]+)(?:\[\d*\])?\s*[=;]`)
)

// Header returns the lines that start m.
func (m Module) Header() string { return header.FindString(m.text) }

// Declarations returns the functions and variables of m that some code needs.
func (m Module) Declarations(code string) string {
	shared, _, _ := strings.Cut(m.text[len(m.Header()):], entry)
	shared = absolute(shared)
	var all, names []string
	start, end, depth := 0, 0, 0
	for line := range strings.Lines(shared) {
		end += len(line)
		if depth += strings.Count(line, "{") - strings.Count(line, "}"); depth == 0 && (line == "}\n" || strings.HasSuffix(line, ";\n")) {
			var name string // An empty one is in any code.
			if parts := declared.FindStringSubmatch(shared[start:end]); parts != nil {
				name = parts[1] + parts[2]
			}
			all, names, start = append(all, shared[start:end]), append(names, name), end
		}
	}
	needed := make([]string, len(all))
	for users := []string{code}; len(users) > 0; users = users[1:] {
		for i, name := range names {
			if needed[i] == "" && strings.Contains(users[0], name) {
				needed[i], users = all[i], append(users, all[i])
			}
		}
	}
	return strings.Join(needed, "")
}

// Pack compresses the modules of a source.
func Pack(modules []Module) ([]byte, error) {
	var text []byte
	for _, m := range modules {
		text = append(text, m.text...)
	}
	encoder, err := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedBestCompression), zstd.WithWindowSize(32<<20), zstd.WithEncoderConcurrency(1))
	if err != nil {
		return nil, err
	}
	return encoder.EncodeAll(text, nil), nil
}

// Unpack undoes Pack.
func Unpack(packed []byte) ([]Module, error) {
	decoder, err := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1))
	if err != nil {
		return nil, err
	}
	defer decoder.Close()
	bytes, err := decoder.DecodeAll(packed, nil)
	if err != nil {
		return nil, err
	}
	var modules []Module
	for text := string(bytes); text != ""; {
		end := len(text)
		if next := strings.Index(text, "\n.version "); next >= 0 {
			end = next + 1
		}
		m, err := parse(text[:end])
		if err != nil {
			return nil, err
		}
		modules, text = append(modules, m), text[end:]
	}
	return modules, nil
}
