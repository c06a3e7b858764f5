// SPDX-License-Identifier: MIT
/* amdgpu-perf export: one thread that serves HTTP, and samples at each scrape. */
#include <microhttpd.h>
#include <netdb.h>

#include "common/measure.h"
#include "common/options.h"
#include "export/text.h"

#define DEFAULT_ADDRESS	"127.0.0.1:9410"
#define MAX_CONNECTIONS	32
#define IDLE_SECONDS	120
/* Between looks at idle connections. */
#define TICK_NS		(10 * NS_PER_S)

static const char usage[] =
	"usage: amdgpu-perf export [OPTION]...\n"
	"\n"
	"Serves counts to Prometheus at /metrics. Without -e or -M these are the GPUs'\n"
	"cycles and L2 look-ups. They are by partition, unless --per says otherwise.\n";

/* Two of the L2's counters stay free. SQ would hold the stage filter, and from gfx11 keep filling. */
#define DEFAULT_EVENTS	"grbm_count,grbm_gui_active,tcc_hit,tcc_miss"
#define DEFAULT_METRICS	"gpu_busy,l2_hit_rate"

static int listen_on(const char *address)
{
	const struct addrinfo hints = {
		.ai_flags = AI_NUMERICHOST | AI_NUMERICSERV, .ai_socktype = SOCK_STREAM
	};
	char *host = allocated(strdup(address)), *port = strrchr(host, ':');
	bool brackets = *host == '[' && port && port[-1] == ']';
	struct addrinfo *found;
	int fd;

	if (port) {
		port[-brackets] = '\0';
		number_argument("the port of --listen", ++port, 1, UINT16_MAX);
	}
	if (!port || getaddrinfo(host + brackets, port, &hints, &found))
		errx(EXIT_USAGE, "--listen takes a numeric address and a port, such as 0.0.0.0:9410");
	fd = socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	if (fd < 0 || setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){ 1 }, sizeof(int)) ||
	    bind(fd, found->ai_addr, found->ai_addrlen) || listen(fd, MAX_CONNECTIONS))
		err(EXIT_FAILURE, "cannot listen on %s", address);
	freeaddrinfo(found);
	free(host);
	return fd;
}

static enum MHD_Result answer(void *data, struct MHD_Connection *connection, const char *url,
			      const char *method, const char *version, const char *upload,
			      size_t *upload_size, void **request)
{
	bool reads = !strcmp(method, MHD_HTTP_METHOD_GET) || !strcmp(method, MHD_HTTP_METHOD_HEAD);
	unsigned int status = !reads ? MHD_HTTP_METHOD_NOT_ALLOWED :
			      strcmp(url, "/metrics") ? MHD_HTTP_NOT_FOUND : MHD_HTTP_OK;
	struct MHD_Response *response;
	struct aperf_collector *c = data;
	enum MHD_Result result;
	size_t size;
	char *text;
	FILE *out = allocated(open_memstream(&text, &size));

	if (status == MHD_HTTP_OK) {
		must(aperf_collector_wait(c, 0, NULL, 0));
		must(aperf_collector_sample(c));
		export_text(c, out);
	} else {
		fputs("The counts are at GET /metrics.\n", out);
	}
	if (fclose(out))
		allocated(NULL);

	response = allocated(MHD_create_response_from_buffer(size, text, MHD_RESPMEM_MUST_FREE));
	MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE,
				"text/plain; version=0.0.4; charset=utf-8");
	result = MHD_queue_response(connection, status, response);
	MHD_destroy_response(response);
	return result;
}

static void serve(struct aperf_request *request, const char *address)
{
	struct pollfd fds[] = { { signals_open(), POLLIN }, { -1, POLLIN } };
	int listener = listen_on(address);
	struct aperf_collector *c = open_collector(request);
	struct MHD_Daemon *server;

	/* What one GPU lacks is left out. What all lack is a mistake. */
	must(aperf_collector_check_items(c));
	server = MHD_start_daemon(MHD_USE_EPOLL, 0, NULL, NULL, answer, c,
				  MHD_OPTION_LISTEN_SOCKET, listener,
				  MHD_OPTION_CONNECTION_LIMIT, MAX_CONNECTIONS,
				  MHD_OPTION_CONNECTION_TIMEOUT, IDLE_SECONDS, MHD_OPTION_END);
	if (!server)
		err(EXIT_FAILURE, "cannot serve on %s", address);
	fds[1].fd = MHD_get_daemon_info(server, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd;
	must(aperf_collector_start(c));
	warnx("serving http://%s/metrics", address);

	while (!interrupted()) {
		MHD_UNSIGNED_LONG_LONG ms;
		bool busy = MHD_get_timeout(server, &ms) == MHD_YES && !ms;
		uint64_t deadline_ns = busy ? 0 : monotonic_ns() + TICK_NS;

		must(aperf_collector_wait(c, deadline_ns, fds, ARRAY_SIZE(fds)));
		MHD_run(server);
	}
	MHD_stop_daemon(server);
}

int export_main(int argc, char **argv)
{
	static struct aperf_request request = { .lenient = true };
	char *address = (char[]){ DEFAULT_ADDRESS };
	enum aperf_per per = PER_PARTITION;
	char **words = parse_options(argc, argv, usage, (struct option_row[]){
		OPT_REQUEST(&request, &per),
		OPT_TEXT("listen", "ADDRESS", &address,
			 "IPV4:PORT or [IPV6]:PORT; by default " DEFAULT_ADDRESS),
		{}
	});

	if (*words)
		errx(EXIT_USAGE, "export takes no command; amdgpu-perf stat does");
	if (!request.nr_items) {
		must(aperf_request_add(&request, DEFAULT_EVENTS, false));
		must(aperf_request_add(&request, DEFAULT_METRICS, true));
	}
	finish_request(&request, per);
	serve(&request, aperf_printable(address));
	return EXIT_SUCCESS;
}
