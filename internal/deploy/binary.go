package deploy

import (
	"bytes"
	"debug/buildinfo"
	"debug/elf"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"runtime"
	"runtime/debug"
	"slices"

	"github.com/tilewire/tilewire/internal/scaffold"
)

// binary is a tilewire that is copied into the image as it is.
type binary struct {
	Platform string // such as linux/amd64
	Glibc    bool   // it is linked to that, so Alpine cannot run it
}

// bringTilewire gets tilewire into the image of a game that has no Go of its own.
func (p *plan) bringTilewire(o Options) (err error) {
	if o.Source != "" {
		return p.compileTilewire(o.Source)
	}
	name := o.Binary
	if name == "" {
		if runtime.GOOS != "linux" {
			return errors.New("an image needs a tilewire for Linux; name one with --binary, or a clone or an unpacked release archive to compile with --source")
		}
		if name, err = os.Executable(); err != nil {
			return err
		}
	}
	content, err := os.ReadFile(name)
	if err != nil {
		return err
	}
	if p.Binary, err = inspectBinary(bytes.NewReader(content)); err != nil {
		return fmt.Errorf("%s %w; name another with --binary, or a clone or an unpacked release archive to compile with --source", name, err)
	}
	p.copies = map[string][]byte{CopiesFolder + "/tilewire": content}
	p.say("The tilewire at %s is copied, so the image is for %s.", name, p.Binary.Platform)
	return nil
}

var glibcLoader = regexp.MustCompile(`^/lib(64)?/ld(-linux|64)`)

func inspectBinary(content io.ReaderAt) (*binary, error) {
	info, err := buildinfo.Read(content)
	if err != nil || !slices.ContainsFunc(append(info.Deps, &info.Main), func(m *debug.Module) bool { return m.Path == scaffold.ModulePath }) {
		return nil, errors.New("is no build of tilewire")
	}
	built := map[string]string{}
	for _, setting := range info.Settings {
		built[setting.Key] = setting.Value
	}
	b := &binary{Platform: built["GOOS"] + "/" + built["GOARCH"]}
	file, err := elf.NewFile(content)
	if err != nil || built["GOOS"] != "linux" {
		return nil, fmt.Errorf("is for %s, and an image needs Linux", b.Platform)
	}
	if interp := file.Section(".interp"); interp != nil {
		loader, _ := interp.Data() // one that cannot be read is not glibc's
		if b.Glibc = glibcLoader.Match(loader); !b.Glibc {
			return nil, fmt.Errorf("needs %q, which the image would lack", bytes.TrimRight(loader, "\x00"))
		}
	}
	return b, nil
}
