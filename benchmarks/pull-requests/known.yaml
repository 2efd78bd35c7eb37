# The derived probes were designed with these at hand.
- { package: pkg:npm/minimist, base: "1.2.1", fix: "1.2.2", complete: "1.2.6" }
- { package: pkg:pypi/webob, base: "1.8.7", fix: "1.8.8", complete: "1.8.11" }
- { package: pkg:pypi/webob, base: "1.8.9", fix: "1.8.10", complete: "1.8.11" }
- { package: pkg:pypi/jinja2, base: "3.1.2", fix: "3.1.3", complete: "3.1.4" }
- { package: pkg:pypi/bleach, base: "3.1.0", fix: "3.1.1", complete: "3.1.2", python: "3.9" }
- { package: pkg:pypi/mistune, base: "0.7.3", fix: "0.7.4", complete: "0.8" }
