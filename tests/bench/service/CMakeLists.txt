lanewise_program(lanewise-echo-server SOURCES echo_server.cc PRIVATE lanewise::proto)
add_dependencies(tests lanewise-echo-server)
