package inspect

import (
	"cmp"
	"debug/elf"
	"encoding/binary"
	"io"
	"slices"
	"strconv"
	"strings"
)

func readELF(p *Program, r io.ReaderAt, head []byte) error {
	var order binary.ByteOrder = binary.LittleEndian
	if elf.Data(head[elf.EI_DATA]) == elf.ELFDATA2MSB {
		order = binary.BigEndian
	}
	if kind := elf.Type(order.Uint16(head[16:])); kind != elf.ET_EXEC && kind != elf.ET_DYN {
		return nil
	}
	p.Format = formatELF
	p.Archs = []string{elfArch(elf.Machine(order.Uint16(head[18:])), elf.Class(head[elf.EI_CLASS]), order)}
	p.OS = map[elf.OSABI]string{
		elf.ELFOSABI_LINUX: "linux", elf.ELFOSABI_FREEBSD: "freebsd", elf.ELFOSABI_NETBSD: "netbsd",
		elf.ELFOSABI_OPENBSD: "openbsd", elf.ELFOSABI_SOLARIS: "solaris",
	}[elf.OSABI(head[elf.EI_OSABI])]

	f, err := elf.NewFile(r)
	if err != nil {
		return err
	}
	loader := make([]byte, 256)
	for _, segment := range f.Progs {
		if segment.Type == elf.PT_INTERP {
			_, _ = segment.ReadAt(loader, 0) // it is shorter than the buffer
		} else if segment.Type == elf.PT_LOAD && segment.Filesz > 0 {
			if err := reaches(r, segment.Off+segment.Filesz); err != nil {
				return err
			}
		}
	}
	switch path := cString(loader); {
	case strings.Contains(path, "/ld-linux"), strings.Contains(path, "/ld-musl"):
		p.OS = "linux"
	case strings.HasPrefix(path, "/system/bin/linker"):
		p.OS = "android"
	case path == "" && f.Type == elf.ET_DYN:
		flags, _ := f.DynValue(elf.DT_FLAGS_1) // none is as good as zero
		p.Library = !slices.ContainsFunc(flags, func(f uint64) bool { return f&uint64(elf.DF_1_PIE) != 0 })
	}
	p.Libraries, err = f.ImportedLibraries()
	if err != nil {
		return err
	}
	p.readFloors(f)
	p.readGo(r)
	return nil
}

func elfArch(machine elf.Machine, class elf.Class, order binary.ByteOrder) string {
	var bits, endian string
	if class == elf.ELFCLASS64 {
		bits = "64"
	}
	if order == binary.LittleEndian {
		endian = "le"
	}
	return cmp.Or(map[elf.Machine]string{
		elf.EM_X86_64: "amd64", elf.EM_386: "386", elf.EM_AARCH64: "arm64", elf.EM_ARM: "arm",
		elf.EM_RISCV: "riscv" + bits, elf.EM_LOONGARCH: "loong64", elf.EM_S390: "s390x",
		elf.EM_PPC64: "ppc64" + endian, elf.EM_MIPS: "mips" + bits + endian,
	}[machine], strings.ToLower(strings.TrimPrefix(machine.String(), "EM_")))
}

// readFloors finds the highest versions of glibc and libstdc++ that f cannot start without.
func (p *Program) readFloors(f *elf.File) {
	libraries := map[string]string{"GLIBC": "glibc", "GLIBCXX": "libstdc++", "CXXABI": "the C++ ABI"}
	needs, _ := f.DynamicVersionNeeds() // a static program has no such table
	for _, file := range needs {
		for _, need := range file.Needs {
			prefix, version, _ := strings.Cut(need.Dep, "_")
			if version == "ABI_DT_RELR" {
				version = "2.36"
			}
			if libraries[prefix] != "" && need.Flags&elf.VER_FLG_WEAK == 0 {
				p.needs(libraries[prefix], version)
			}
		}
	}
}

// newer compares versions such as 2.2.5 and 2.34. Anything else is older than both.
func newer(a, b string) bool {
	numbers := func(version string) (list []int) {
		for part := range strings.SplitSeq(version, ".") {
			n, _ := strconv.Atoi(part)
			list = append(list, n)
		}
		return list
	}
	return slices.Compare(numbers(a), numbers(b)) > 0
}
