// Sequences of records that are kept in temporary files, and so may be larger than memory.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include "flitwave/tb/io/descriptor.hpp"

namespace flitwave {

/// A nameless file in TMPDIR, which vanishes once it is closed. Every failure throws InputError.
class ScratchFile {
 public:
  ScratchFile();

  void append(std::span<const std::byte> bytes) const;
  void read(std::uint64_t offset, std::span<std::byte> bytes) const;

 private:
  Descriptor file_;
};

/// A list of records in a scratch file. They can be read only after a `flush`.
template <class Record>
class Spool {
  static_assert(std::has_unique_object_representations_v<Record>);

 public:
  std::uint64_t size() const { return size_; }

  void push(const Record& record) {
    unwritten_.push_back(record);
    ++size_;
    if (unwritten_.size() == kRecordsPerWrite) flush();
  }

  void flush() {
    file_.append(std::as_bytes(std::span(unwritten_)));
    unwritten_.clear();
  }

  void read(std::uint64_t first, std::span<Record> records) const {
    file_.read(first * sizeof(Record), std::as_writable_bytes(records));
  }

  Record operator[](std::uint64_t index) const {
    Record record{};
    read(index, {&record, 1});
    return record;
  }

 private:
  static constexpr std::size_t kRecordsPerWrite = 4096;

  ScratchFile file_;
  std::vector<Record> unwritten_;
  std::uint64_t size_ = 0;
};

/// Reads the records first .. last-1 of a spool, a few at a time.
template <class Record>
class SpoolCursor {
 public:
  SpoolCursor(const Spool<Record>& spool, std::uint64_t first, std::uint64_t last)
      : spool_(&spool), unread_(first), last_(last) {
    refill();
  }

  bool empty() const { return held_.empty(); }
  const Record& front() const { return held_[next_]; }

  void pop() {
    if (++next_ == held_.size()) refill();
  }

 private:
  static constexpr std::uint64_t kRecordsPerRead = std::max<std::size_t>(64, 2048 / sizeof(Record));

  void refill() {
    held_.resize(std::min(kRecordsPerRead, last_ - unread_));
    spool_->read(unread_, held_);
    unread_ += held_.size();
    next_ = 0;
  }

  const Spool<Record>* spool_;
  std::uint64_t unread_;
  std::uint64_t last_;
  std::vector<Record> held_;
  std::size_t next_ = 0;
};

/// An external merge sort by the records' `<`, which holds one run of them in memory.
template <class Record>
class SpoolSorter {
 public:
  explicit SpoolSorter(std::size_t run_length = 65'536) : run_length_(run_length) {}

  void push(const Record& record) {
    run_.push_back(record);
    if (run_.size() == run_length_) write_run();
  }

  Spool<Record> sorted() && {
    write_run();
    for (std::uint64_t length = run_length_; length < runs_.size(); length *= kRunsPerMerge) {
      Spool<Record> merged;
      for (std::uint64_t first = 0; first < runs_.size(); first += length * kRunsPerMerge)
        merge_runs(first, length, merged);
      merged.flush();
      runs_ = std::move(merged);
    }
    return std::move(runs_);
  }

 private:
  static constexpr std::uint64_t kRunsPerMerge = 64;

  void write_run() {
    std::sort(run_.begin(), run_.end());
    for (const Record& record : run_) runs_.push(record);
    runs_.flush();
    run_.clear();
  }

  void merge_runs(std::uint64_t first, std::uint64_t length, Spool<Record>& merged) const {
    const std::uint64_t last = std::min(first + length * kRunsPerMerge, runs_.size());
    std::vector<SpoolCursor<Record>> heap;
    for (; first < last; first += length) heap.emplace_back(runs_, first, std::min(first + length, last));
    const auto later = [](const auto& a, const auto& b) { return b.front() < a.front(); };
    std::ranges::make_heap(heap, later);
    while (!heap.empty()) {
      std::ranges::pop_heap(heap, later);
      merged.push(heap.back().front());
      heap.back().pop();
      if (heap.back().empty()) {
        heap.pop_back();
      } else {
        std::ranges::push_heap(heap, later);
      }
    }
  }

  std::size_t run_length_;
  std::vector<Record> run_;
  Spool<Record> runs_;
};

}  // namespace flitwave
