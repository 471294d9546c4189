// SPDX-License-Identifier: MIT

#include <elf.h>
#include <string.h>

#include "gpu/shader/compiler/alloc.h"
#include "gpu/shader/compiler/link.h"
#include "gpu/util.h"

struct linker {
	const uint8_t *file;
	const Elf64_Shdr *sections;
	unsigned int count;
	size_t *places; /* of the sections in the result */
	struct flat_code code;
};

static void place_sections(struct linker *linker, uint64_t flags)
{
	for (unsigned int i = 0; i < linker->count; i++) {
		const Elf64_Shdr *section = &linker->sections[i];

		if ((section->sh_flags & (SHF_ALLOC | SHF_EXECINSTR)) != flags)
			continue;
		linker->places[i] = ALIGN_UP(linker->code.size, MAX(section->sh_addralign, 1));
		linker->code.size = linker->places[i] + section->sh_size;
	}
}

static void relocate(struct linker *linker, const Elf64_Shdr *table)
{
	const Elf64_Rela *entries = (const Elf64_Rela *)(linker->file + table->sh_offset);
	const Elf64_Sym *symbols =
		(const Elf64_Sym *)(linker->file + linker->sections[table->sh_link].sh_offset);

	for (size_t i = 0; i < table->sh_size / sizeof(*entries); i++) {
		const Elf64_Sym *symbol = &symbols[ELF64_R_SYM(entries[i].r_info)];
		size_t place = linker->places[table->sh_info] + entries[i].r_offset;
		uint32_t distance;

		if (ELF64_R_TYPE(entries[i].r_info) != R_X86_64_PC32 ||
		    symbol->st_shndx == SHN_UNDEF || symbol->st_shndx >= linker->count)
			errx(EXIT_FAILURE, "the kernel refers to something outside itself");
		distance = linker->places[symbol->st_shndx] + symbol->st_value +
			   entries[i].r_addend - place;
		memcpy(linker->code.bytes + place, &distance, sizeof(distance));
	}
}

struct flat_code link_object(const void *object)
{
	const Elf64_Ehdr *header = object;
	struct linker linker = {
		.file = object,
		.sections = (const Elf64_Shdr *)((const uint8_t *)object + header->e_shoff),
		.count = header->e_shnum,
		.places = allocate(header->e_shnum, sizeof(size_t)),
	};

	place_sections(&linker, SHF_ALLOC | SHF_EXECINSTR);
	place_sections(&linker, SHF_ALLOC);
	linker.code.bytes = allocate(linker.code.size, 1);
	for (unsigned int i = 0; i < linker.count; i++) {
		const Elf64_Shdr *section = &linker.sections[i];

		if (section->sh_flags & SHF_ALLOC && section->sh_type == SHT_PROGBITS)
			memcpy(linker.code.bytes + linker.places[i],
			       linker.file + section->sh_offset, section->sh_size);
	}
	for (unsigned int i = 0; i < linker.count; i++) {
		if (linker.sections[i].sh_type == SHT_RELA)
			relocate(&linker, &linker.sections[i]);
	}
	free(linker.places);
	return linker.code;
}
