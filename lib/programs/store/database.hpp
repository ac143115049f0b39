// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "base/error.hpp"
#include "job/accounting/row_writes.hpp"

namespace espalier::store {

// One cluster's jobs in slurmdbd. Changes that are not committed are undone.
class Database {
public:
    explicit Database(std::string cluster);
    Database(const Database&) = delete;
    ~Database();

    // Every run of these jobs, and for an array's id with no task, of all its tasks.
    Result<std::vector<AccountedRun>> rows_for(std::span<const Note> notes);

    // False if the row has changed since it was read.
    Result<bool> write(const RowWrite& change);
    Result<void> commit(bool keep);

private:
    std::string cluster_;
    void* connection_;
};

}  // namespace espalier::store
