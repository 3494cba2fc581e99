// Package cli is what the subcommands of edgewise share: flags, exit codes, JSON
// and progress.
package cli

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"slices"
	"strings"
)

// Command is a subcommand.
type Command struct {
	Name string
	// Operands is what may follow the name besides flags, such as "[FILE]".
	Operands string
	// Summary says in one line what it does.
	Summary string
	// Run declares its flags on c, calls [Call.Parse] and does the work.
	Run func(ctx context.Context, c *Call) error
}

// Call is one run of a command. Results go to Stdout, and all else to Stderr.
type Call struct {
	Flags          *flag.FlagSet
	Stdout, Stderr io.Writer
	args           []string
}

// usageError is a wrong call, as opposed to a failure.
type usageError struct{ error }

// Usagef returns the error of a wrong call.
func Usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// Parse reads the flags, which may stand before or after the operands, and returns
// the operands, of which there must be from least to most.
func (c *Call) Parse(least, most int) (operands []string, err error) {
	for args := c.args; len(args) > 0; {
		switch err := c.Flags.Parse(args); {
		case errors.Is(err, flag.ErrHelp):
			return nil, err
		case err != nil:
			return nil, usageError{err}
		}
		rest := c.Flags.Args()
		taken := min(len(rest), 1)
		if read := len(args) - len(rest); read > 0 && args[read-1] == "--" {
			taken = len(rest)
		}
		operands, args = append(operands, rest[:taken]...), rest[taken:]
	}
	switch {
	case len(operands) < least:
		return nil, Usagef("an argument is missing")
	case len(operands) > most:
		return nil, Usagef("unexpected argument %q", operands[most])
	}
	return operands, nil
}

// Main runs the command that args name, and returns the exit code: 0 for success,
// 1 for a failure and 2 for a wrong call.
func Main(ctx context.Context, commands []Command, args []string, stdout, stderr io.Writer) int {
	if len(args) == 0 {
		_, _ = io.WriteString(stderr, overview(commands))
		return 2
	}
	out := &firstError{w: stdout}
	name, err := "edgewise", error(nil)
	switch i := slices.IndexFunc(commands, func(c Command) bool { return c.Name == args[0] }); {
	case i >= 0:
		name += " " + args[0]
		err = commands[i].run(ctx, args[1:], out, stderr)
	case args[0] == "help" && len(args) > 1:
		return Main(ctx, commands, []string{args[1], "-h"}, stdout, stderr)
	case slices.Contains([]string{"help", "-h", "-help", "--help"}, args[0]):
		_, _ = io.WriteString(out, overview(commands))
	default:
		err = Usagef("unknown command %q", args[0])
	}
	switch err = cmp.Or(err, out.err); {
	case err == nil:
		return 0
	case errors.As(err, new(usageError)):
		_, _ = fmt.Fprintf(stderr, "%s: %v\nRun '%[1]s -h' for usage.\n", name, err)
		return 2
	default:
		_, _ = fmt.Fprintf(stderr, "%s: %v\n", name, err)
		return 1
	}
}

func (c Command) run(ctx context.Context, args []string, stdout, stderr io.Writer) error {
	flags := flag.NewFlagSet(c.Name, flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	err := c.Run(ctx, &Call{Flags: flags, Stdout: stdout, Stderr: stderr, args: args})
	if !errors.Is(err, flag.ErrHelp) {
		return err
	}
	_, err = fmt.Fprintf(stdout, "%s.\n\nUsage: edgewise %s [flags]\n\nFlags:\n", c.Summary, c.synopsis())
	flags.SetOutput(stdout)
	flags.PrintDefaults()
	return err
}

func (c Command) synopsis() string { return strings.TrimSpace(c.Name + " " + c.Operands) }

func overview(commands []Command) string {
	text := "Edgewise runs graph neural networks on a GPU or the CPU.\n\nUsage: edgewise COMMAND [flags]\n\nCommands:\n"
	for _, c := range commands {
		text += fmt.Sprintf("  %-15s %s\n", c.synopsis(), c.Summary)
	}
	return text + "\nRun 'edgewise COMMAND -h' for its flags.\n"
}

// Printf prints a result. If that fails, so does the command.
func (c *Call) Printf(format string, args ...any) { _, _ = fmt.Fprintf(c.Stdout, format, args...) }

// Logf prints a line of progress.
func (c *Call) Logf(format string, args ...any) { _, _ = fmt.Fprintf(c.Stderr, format+"\n", args...) }

// firstError is a writer that keeps its first error, so that a result lost to a
// full disk fails the command without a check on each line.
type firstError struct {
	w   io.Writer
	err error
}

func (f *firstError) Write(p []byte) (int, error) {
	n, err := f.w.Write(p)
	f.err = cmp.Or(f.err, err)
	return n, err
}
