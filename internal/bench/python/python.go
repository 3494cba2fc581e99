// Package python runs the peers that are Python scripts, and talks with them.
//
// A message, either way, is a line of JSON followed by the bytes of any number of
// arrays. The script's side is the module peer, which it can import.
package python

import (
	"bufio"
	"cmp"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"unsafe"
)

//go:embed peer.py
var library embed.FS

// Peer is a script at work. Once a call has failed, the script has been stopped.
type Peer struct {
	dir     string
	command *exec.Cmd
	in      io.WriteCloser
	out     *bufio.Reader
	log     strings.Builder
}

// Start runs the script named main, one of files, with the python3 on the PATH.
// It can import the other files, and the modules. The caller stops it.
func Start(files fs.FS, main string, modules ...fs.FS) (*Peer, error) {
	dir, err := os.MkdirTemp("", "edgewise-peer-")
	if err != nil {
		return nil, err
	}
	p := &Peer{dir: dir, command: exec.Command("python3", filepath.Join(dir, main))}
	// If this were set, a script could not import from its own folder.
	p.command.Env = append(os.Environ(), "PYTHONSAFEPATH=")
	p.command.Stderr = &p.log
	in, inErr := p.command.StdinPipe()
	out, outErr := p.command.StdoutPipe()
	err = cmp.Or(inErr, outErr)
	for _, f := range append([]fs.FS{library, files}, modules...) {
		err = cmp.Or(err, os.CopyFS(dir, f))
	}
	if err == nil {
		err = p.command.Start()
	}
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	p.in, p.out = in, bufio.NewReader(out)
	return p, nil
}

// StartOn is [Start] for a script that begins with peer.start. It also returns the name that the
// script gives itself, and fails if that lacks its libraries or the device.
func StartOn(device string, files fs.FS, main string, modules ...fs.FS) (p *Peer, name string, err error) {
	if p, err = Start(files, main, modules...); err == nil {
		err = p.Ask(map[string]any{"device": device, "threads": runtime.GOMAXPROCS(0)}, nil, &name)
	}
	return p, name, err
}

// Send writes a message.
func (p *Peer) Send(value any, arrays ...[]byte) error {
	err := json.NewEncoder(p.in).Encode(value)
	for i := 0; i < len(arrays) && err == nil; i++ {
		_, err = p.in.Write(arrays[i])
	}
	return p.check(err)
}

// Receive reads a message into value and the arrays.
func (p *Peer) Receive(value any, arrays ...[]byte) error {
	line, err := p.out.ReadBytes('\n')
	err = cmp.Or(err, json.Unmarshal(line, value))
	for i := 0; i < len(arrays) && err == nil; i++ {
		_, err = io.ReadFull(p.out, arrays[i])
	}
	return p.check(err)
}

// Ask sends a request with its arrays, and receives the answer.
func (p *Peer) Ask(request any, arrays [][]byte, answer any, answerArrays ...[]byte) error {
	if err := p.Send(request, arrays...); err != nil {
		return err
	}
	return p.Receive(answer, answerArrays...)
}

// check prefers the script's own failure to the broken pipe that it causes.
func (p *Peer) check(err error) error {
	if err == nil {
		return nil
	}
	return cmp.Or(p.Stop(), err)
}

// Stop ends the script's input and waits for it. If the script has failed, the
// error is the last thing it said. Stop is safe twice.
func (p *Peer) Stop() error {
	if p.command.ProcessState != nil {
		return nil
	}
	_ = p.in.Close() // Wait reports how the script took it.
	_, _ = io.Copy(io.Discard, p.out)
	err := p.command.Wait()
	if err != nil {
		log := strings.TrimSpace(p.log.String())
		err = fmt.Errorf("%w: %s", err, log[strings.LastIndexByte(log, '\n')+1:])
	}
	return errors.Join(err, os.RemoveAll(p.dir))
}

// Bytes returns the memory of values, which must hold no pointers, as an array of
// a message.
func Bytes[T any](values []T) []byte {
	var one T
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*int(unsafe.Sizeof(one)))
}
