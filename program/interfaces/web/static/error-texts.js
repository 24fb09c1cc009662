// For each error code of the server: what happened and what to do next, in Turkish and English.

export const ERRORS = {
  error: [
    "Beklenmeyen bir sorun çıktı. Yeniden deneyin; sürerse yöneticinize haber verin.",
    "Something went wrong. Try again, and tell your administrator if it goes on.",
  ],
  offline: [
    "Sunucuya ulaşılamıyor. Bağlantınızı denetleyip yeniden deneyin.",
    "The server cannot be reached. Check your connection and try again.",
  ],
  busy: ["Sunucu şu an çok yoğun. Birazdan yeniden deneyin.", "The server is busy. Try again in a moment."],
  token: [
    "Bu erişim anahtarı geçerli değil ya da değiştirilmiş. Yöneticinizin verdiği anahtarı girin.",
    "This access token is wrong or has been changed. Enter the one from your administrator.",
  ],
  token_letters: [
    "Anahtarda Türkçe harf ya da boşluk bulunmaz. Size verilen anahtarı olduğu gibi yapıştırın.",
    "A token has no spaces or accented letters. Paste it just as it was given to you.",
  ],
  host: [
    "Sunucu bu adresten kullanılamıyor. Yöneticinizden doğru bağlantıyı isteyin.",
    "The server cannot be used at this address. Ask your administrator for the right link.",
  ],
  origin: [
    "Sunucu bu adresten gelen istekleri kabul etmiyor. Yöneticinize haber verin.",
    "The server refuses requests from this address. Tell your administrator.",
  ],
  too_long: ["Soru ya da sorgu çok uzun. Kısaltıp yeniden deneyin.", "The question or query is too long. Shorten it and try again."],
  input: ["Yazdığınız kullanılamadı. Denetleyip yeniden deneyin.", "That could not be used. Check it and try again."],
  not_found: [
    "Bu konuşma bulunamadı. Silinmiş ya da başka birine ait olabilir.",
    "This conversation was not found. It may have been deleted, or be someone else's.",
  ],
  earlier_failed: [
    "Bu sorunun devam ettiği soru yanıtlanamadı. İkisini tek soru olarak sorup onu sabitleyin.",
    "The question that this one continues was not answered. Ask both as one question, and pin that.",
  ],
  curators_only: [
    "Bunu yalnızca kayıtlı soruların sorumluları yapabilir. Onlardan birine başvurun.",
    "Only a curator can do this. Ask one of them.",
  ],
  audit: [
    "Denetim kaydı yazılamadığı için sonuç gösterilemiyor. Yöneticinize haber verin.",
    "The result cannot be shown, because the audit log cannot be written. Tell your administrator.",
  ],

  database: [
    "Veritabanına şu an ulaşılamıyor. Birazdan yeniden deneyin; sürerse yöneticinize haber verin.",
    "The database cannot be reached. Try again soon, and tell your administrator if it goes on.",
  ],
  query: [
    "Bu sorgu çalışmadı. Yazımını, tablo ve sütun adlarını denetleyin.",
    "This query did not run. Check its syntax, and the names of its tables and columns.",
  ],
  refused: [
    "Bu sorguya izin verilmiyor. Yalnızca size açık verileri okuyan bir sorgu yazın.",
    "This query is not allowed. Write one that only reads the data that is open to you.",
  ],
  unknown_function: [
    "Sorgu, izin verilmeyen bir işlev kullanıyor. Onsuz yazın ya da yöneticinizden izin isteyin.",
    "The query uses a function that is not allowed. Do without it, or ask your administrator.",
  ],
  limit: [
    "Sorgu süre ya da boyut sınırını aştı. Soruyu daraltın; örneğin bir tarih aralığı verin.",
    "The query went past a limit on time or size. Narrow it, for example to a period.",
  ],

  model_failed: [
    "Soruları yanıtlayan model şu an çalışmıyor. Yeniden deneyin; sürerse yöneticinize haber verin.",
    "The model that answers questions is not working. Try again, or tell your administrator.",
  ],
  model_key: [
    "Model hizmeti, sunucunun anahtarını kabul etmedi. Yöneticinizden anahtarı yenilemesini isteyin.",
    "The model's provider refused the server's key. Ask your administrator to renew it.",
  ],
  model_billing: [
    "Model hizmetinin bakiyesi ya da kotası dolmuş. Yöneticinize haber verin.",
    "The model's account has run out of credit. Tell your administrator.",
  ],
  model_rate_limit: [
    "Model hizmeti şu an çok yoğun. Bir dakika sonra yeniden sorun.",
    "The model's provider is busy. Ask again in a minute.",
  ],
  model_timeout: ["Model zamanında yanıt vermedi. Yeniden sorun.", "The model did not reply in time. Ask again."],
  model_unreachable: [
    "Model hizmetine ulaşılamıyor. Birazdan yeniden sorun; sürerse yöneticinize haber verin.",
    "The model cannot be reached. Ask again soon, and tell your administrator if it goes on.",
  ],
  model_window: [
    "Bu soru, önceki sorularla birlikte modele sığmadı. Yeni bir konuşmada sorun.",
    "This question and the earlier ones are too long for the model. Ask it in a new conversation.",
  ],
  service_failed: [
    "Tablo arama hizmeti şu an çalışmıyor. Yeniden deneyin; sürerse yöneticinize haber verin.",
    "The search for tables is not working. Try again, or tell your administrator.",
  ],
};
