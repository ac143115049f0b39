topology_file_readers = []
