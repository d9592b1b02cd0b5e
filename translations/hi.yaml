# Model-labelled: a language model translated this from en.yaml.
configuration:
  engines:
    name: इंजन
    description: किन इंजनों की आवाज़ें उपलब्ध हों। पहले से चुने हुए इंजन Raspberry Pi के लिए भी ठीक हैं।
  languages:
    name: भाषाएँ
    description: कौन-सी भाषाएँ उपलब्ध हों, जैसे hi, ta और en। सभी के लिए खाली छोड़ दें।
  voice:
    name: डिफ़ॉल्ट आवाज़
    description: अनुरोध में कोई आवाज़ न बताई गई हो तो यह बोलती है, जैसे hi-mio-female या ta-mio-male।
  standby:
    name: वैकल्पिक आवाज़
    description: मॉडल डाउनलोड हो रहा हो या काम न करे, तब कौन बोले। off चुनने पर ऐसा अनुरोध विफल हो जाता है।
  max_wait:
    name: अधिकतम प्रतीक्षा
    description: किसी वाक्य के लिए इतने सेकंड से ज़्यादा रुकना पड़े तो वैकल्पिक आवाज़ बोलेगी। चुनी हुई आवाज़ की हमेशा प्रतीक्षा करनी हो तो off लिखें।
  auto_prepare:
    name: संदेश अपने आप तैयार करें
    description: आपके ऑटोमेशन, स्क्रिप्ट और असिस्टेंट पढ़कर उनके संदेश पहले से बना लिए जाते हैं, ताकि वे तुरंत बजें।
  cache_size:
    name: कैश का आकार
    description: बोले गए वाक्यांश कितने मेगाबाइट तक सहेजे जाएँ। 0 से कैश बंद हो जाता है।
  rate:
    name: बोलने की गति
    description: सभी आवाज़ों की गति। 1 सामान्य है, 0.8 धीमी और 1.2 तेज़।
  volume:
    name: आवाज़ का स्तर
    description: सभी आवाज़ें कितने डेसिबल ऊँची हों। 0 सामान्य है, और ऋणात्मक संख्या से आवाज़ धीमी होती है।
  lead_in:
    name: संदेश से पहले चुप्पी
    description: हर संदेश से पहले कितने सेकंड की चुप्पी हो। स्पीकर पहला शब्द काट देता हो तो 0.5 आज़माएँ।
  romanised:
    name: रोमन लिपि में हिंदी
    description: auto (डिफ़ॉल्ट) पर हिंदी आवाज़ "khana taiyar hai" को हिंदी की तरह पढ़ती है। off पर अंग्रेज़ी की तरह।
  http_key:
    name: OpenAI-संगत सेवा की कुंजी
    description: कुंजी डालने पर Open WebUI और Node-RED जैसे प्रोग्राम पोर्ट 10201 से आवाज़ ले सकते हैं। उन्हें यही कुंजी API key के रूप में भेजनी होगी।
  http_uri:
    name: OpenAI-संगत सेवा का पता
    description: http://0.0.0.0:10201 के अलावा कोई और पता न चाहिए तो इसे खाली छोड़ दें।
  mio_backend:
    name: Indic-Mio बैकएंड
    description: onnx (डिफ़ॉल्ट) तेज़ और छोटा है। litert प्रकाशित बंडल चलाता है और उसे 8 GB से ज़्यादा मेमोरी चाहिए।
  mio_precision:
    name: Indic-Mio की परिशुद्धता
    description: int8 डिफ़ॉल्ट है। int4 तेज़ पर कम सटीक है; fp32 सटीक पर धीमा है।
  mio_streaming:
    name: Indic-Mio स्ट्रीमिंग
    description: वाक्यांश पूरा बनने से पहले ही सुनाना शुरू करें। आवाज़ जल्दी आती है, पर हूबहू नहीं होती। खाली छोड़ने पर इसी मशीन पर मापकर तय होता है।
  omnivoice_precision:
    name: OmniVoice की परिशुद्धता
    description: int4 डिफ़ॉल्ट है। fp32 सटीक है और ज़्यादा मेमोरी लेता है।
  omnivoice_steps:
    name: OmniVoice के चरण
    description: ज़्यादा चरणों में समय ज़्यादा लगता है और आवाज़ बेहतर हो सकती है। डिफ़ॉल्ट 16 है।
  threads:
    name: थ्रेड
    description: प्रोसेसर के कितने कोर इस्तेमाल हों। डिफ़ॉल्ट रूप से सभी, अधिकतम 8।
  seed:
    name: सीड
    description: दूसरी संख्या देने पर वही पाठ थोड़े अलग ढंग से बोला जाता है।
  local_files_only:
    name: कभी डाउनलोड न करें
    description: केवल वही मॉडल इस्तेमाल करें जो इस मशीन पर पहले से हैं।
  debug:
    name: डीबग लॉग
    description: लॉग में ज़्यादा जानकारी लिखें, हर अनुरोध का पाठ भी।
network:
  10200/tcp: Wyoming प्रोटोकॉल। यह केवल इस Home Assistant से बाहर के क्लाइंट के लिए ज़रूरी है, और इसमें लॉगिन नहीं होता।
  10201/tcp: OpenAI-संगत सेवा, जो कुंजी डालने तक बंद रहती है। यह पोर्ट केवल इस Home Assistant के बाहर के प्रोग्रामों को चाहिए।
