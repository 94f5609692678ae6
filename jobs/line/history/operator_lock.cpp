#include "jobs/line/history/operator_lock.hpp"

#include <array>

#include <sodium.h>

namespace sheetlight {
namespace {

void start_sodium() {
  if (sodium_init() < 0) throw Error(phrase("the password library could not start"));
}

}  // namespace

bool is_locked(const History& history) { return !history.note(kPasswordNote).empty(); }

void lock_line(History& history, const std::string& password, const std::string& by) {
  if (password.empty()) throw UsageError(phrase("operator mode needs a password"));
  if (is_locked(history)) throw UsageError(phrase("the line is locked already"));
  start_sodium();
  std::array<char, crypto_pwhash_STRBYTES> hash{};
  if (crypto_pwhash_str(hash.data(), password.data(), password.size(), crypto_pwhash_OPSLIMIT_INTERACTIVE,
                        crypto_pwhash_MEMLIMIT_INTERACTIVE) != 0)
    throw Error(phrase("there is too little memory to store the password"));
  history.add_event(by, phrase("locked the line"));
  history.set_note(kPasswordNote, hash.data());
}

void unlock_line(History& history, const std::string& password, const std::string& by) {
  const std::string hash = history.note(kPasswordNote);
  if (hash.empty()) return;
  start_sodium();
  if (crypto_pwhash_str_verify(hash.c_str(), password.data(), password.size()) != 0) {
    history.add_event(by, phrase("gave a wrong password"));
    throw InputError(phrase("that is not the password"));
  }
  history.add_event(by, phrase("unlocked the line"));
  history.set_note(kPasswordNote, {});
}

}  // namespace sheetlight
