// SPDX-License-Identifier: MIT
/* amdgpu-perf top: collects, and shows each frame with ncurses or as plain text. */
#include <curses.h>
#include <err.h>
#include <langinfo.h>
#include <limits.h>
#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "child.h"
#include "cli.h"
#include "selection.h"
#include "top.h"

#define TEXT_WIDTH	80
#define TEXT_HEIGHT	500

static const char usage[] =
	"usage: amdgpu-perf top [--gpu LIST] [-I MS] [-n FRAMES] [--no-hold]\n"
	"\n"
	"A live view of the GPUs. Into a file or a pipe it prints each frame as text.\n"
	"\n"
	GPU_USAGE
	NO_HOLD_USAGE
	"  -I, --interval MS    between frames; by default 1000\n"
	"  -n, --frames FRAMES  end after so many\n";

static const struct item items[] = {
	[GAUGES] = { "overview", true, PER_GPU },
	[L2_MAP] = { "l2_requests", true, PER_INSTANCE },
	[CU_MAP] = { "cu_busy", true, PER_INSTANCE },
};

struct view {
	struct collector *c;
	struct history *histories;	/* one for each source */
	size_t nr_histories, chosen;
	bool terminal, unicode;
	attr_t attributes[NR_TONES];
};

static void end_terminal(void)
{
	endwin();
}

static void begin_terminal(struct view *view)
{
	static const short colours[NR_TONES] = {
		[COOL] = COLOR_GREEN, [WARM] = COLOR_YELLOW, [HOT] = COLOR_RED
	};
	const char *no_colour = getenv("NO_COLOR");
	bool coloured;

	if (!newterm(NULL, stdout, stdin))
		errx(EXIT_FAILURE, "the terminal's type is unknown: set TERM, such as to xterm");
	atexit(end_terminal);
	cbreak();
	noecho();
	curs_set(0);
	keypad(stdscr, true);
	nodelay(stdscr, true);

	coloured = !(no_colour && *no_colour) && start_color() == OK && use_default_colors() == OK;
	view->attributes[FAINT] = A_DIM;
	view->attributes[STRONG] = A_BOLD;
	for (short tone = COOL; coloured && tone < NR_TONES; tone++) {
		init_pair(tone, colours[tone], -1);
		view->attributes[tone] = COLOR_PAIR(tone);
	}
}

/* A GPU that comes later has a higher number, so the earlier ones keep their places. */
static void remember(struct view *view)
{
	for (size_t i = 0; i < view->c->nr_sources; i++) {
		const struct source *source = view->c->sources[i];
		bool first = i == view->nr_histories;

		if (first)
			APPEND(view->histories, view->nr_histories);
		for (size_t gauge = 0; gauge < MAX_GAUGES; gauge++) {
			double *values = view->histories[i].values[gauge];

			for (int n = 0; n < HISTORY - 1; n++)
				values[n] = first ? NAN : values[n + 1];
			values[HISTORY - 1] = gauge < source->nr_rows ?
					      source->rows[gauge].interval.value : NAN;
		}
	}
}

static void show_line(const struct view *view, const struct cell *cells, int y, int width)
{
	while (width && (!*cells[width - 1].glyph || *cells[width - 1].glyph == ' '))
		width--;
	for (int x = 0; x < width; x++) {
		const char *glyph = *cells[x].glyph ? cells[x].glyph : " ";

		if (view->terminal) {
			attrset(view->attributes[cells[x].tone]);
			mvaddstr(y, x, glyph);
		} else {
			fputs(glyph, stdout);
		}
	}
	if (!view->terminal)
		putchar('\n');
}

static void show(const struct view *view)
{
	struct frame frame = {
		view->terminal ? COLS : TEXT_WIDTH, view->terminal ? LINES : TEXT_HEIGHT, view->unicode
	};
	int used;

	frame.cells = allocated(calloc((size_t)frame.width * frame.height, sizeof(*frame.cells)));
	used = top_draw(&frame, view->c, view->histories, view->chosen);
	if (view->terminal)
		erase();
	for (int y = 0; y < used; y++)
		show_line(view, &frame.cells[(size_t)y * frame.width], y, frame.width);
	if (view->terminal) {
		refresh();
	} else {
		putchar('\n');
		flush_output();
	}
	free(frame.cells);
}

/* Returns whether to go on. ncurses takes a resize for a key. */
static bool take_keys(struct view *view)
{
	int key;

	while ((key = getch()) != ERR) {
		if (key == 'q' || key == 'Q')
			return false;
		if ((key == 'j' || key == KEY_DOWN) && view->chosen + 1 < view->c->nr_sources)
			view->chosen++;
		if ((key == 'k' || key == KEY_UP) && view->chosen)
			view->chosen--;
	}
	return true;
}

static void top(const struct request *request, unsigned long frames)
{
	struct view view = { .terminal = isatty(STDOUT_FILENO) };
	struct pollfd fds[] = { { signals_open(), POLLIN }, { STDIN_FILENO, POLLIN } };
	bool keys = view.terminal && isatty(STDIN_FILENO);
	struct child nobody = {};

	setlocale(LC_CTYPE, "");
	view.unicode = !strcmp(nl_langinfo(CODESET), "UTF-8");
	view.c = collector_open(request);
	if (view.terminal)
		begin_terminal(&view);

	collector_start(view.c);
	while (frames) {
		bool due = !collector_wait(view.c, view.c->time_ns + request->interval_ns, fds, 1 + keys);

		if (child_ended(&nobody, fds[0].fd) || (fds[1].revents & POLLHUP) ||
		    (view.terminal && !take_keys(&view)))
			break;
		if (due) {
			collector_sample(view.c);
			remember(&view);
			frames--;
		}
		if (due || (view.terminal && view.nr_histories))
			show(&view);
	}
	collector_close(view.c);
	free(view.histories);
}

int top_main(int argc, char **argv)
{
	static const struct option options[] = {
		GPU_OPTION,
		NO_HOLD_OPTION,
		INTERVAL_OPTION,
		{ "frames", required_argument, NULL, 'n' },
		HELP_OPTION,
		{}
	};
	struct selection selection = {
		.request = { .interval_ns = NS_PER_S, .lenient = true, .quiet = true }
	};
	unsigned long frames = ULONG_MAX;
	int option;

	while ((option = next_option(argc, argv, "I:n:h", options, usage))) {
		if (option == 'n')
			frames = number_argument("-n", optarg, 1, INT_MAX);
		else
			selection_option(&selection, option, optarg);
	}
	if (optind < argc)
		errx(EXIT_USAGE, "top takes no command; amdgpu-perf stat does");
	selection_finish(&selection);
	selection.request.items = items;
	selection.request.nr_items = ARRAY_SIZE(items);
	top(&selection.request, frames);
	selection_free(&selection);
	return EXIT_SUCCESS;
}
